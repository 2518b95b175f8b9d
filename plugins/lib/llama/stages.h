/* What describe and prepare do for any case that loads a model, in llama-bench or llama-server. */
#ifndef LLAMA_STAGES_H
#define LLAMA_STAGES_H

#include "setup.h"

/* Gives the job of a placed case its `args`, and changes what else it must. Returns NULL, or names
 * a flag that the build cannot honour. */
typedef const char *stages_speller(const setup *, llama_job *);

/* Gives the command, the details and the models' fingerprints. *out is placed if this returns
 * BFW_OK or BFW_PENDING. */
int32_t stages_describe(const llama_engine *build, stages_speller *spell, setup *out);

/* Gives the detail `use`, which is llama-server with these words, once any fit is done. */
void stages_detail_use(const setup *self, const bfw_value *args);

/* Fetches, converts, fits and measures quality. Derives `args` and `files` for stages_job(),
 * `fitted` for describe, `remedy` for a run that is out of memory, and what placement_judge()
 * needs. */
int32_t stages_prepare(const llama_engine *build, stages_speller *spell, setup *out);

/* From run: the job as it was prepared. */
llama_job stages_job(const llama_engine *build);

/* From run: makes it invalid if `wrong` is given. With verify = false, which would accept an
 * invalid run, one that failed keeps its status. */
int32_t stages_conclude(const bfw_host *host, int32_t status, const char *wrong);

#endif
