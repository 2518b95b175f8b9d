/*
 * How far a case's output is from a reference model's, by the build's own llama-perplexity. It is
 * measured in prepare and kept in the cache. Without the parameter `quality`, nothing here acts.
 */
#ifndef QUALITY_QUALITY_H
#define QUALITY_QUALITY_H

#include "llama/setup.h"

/* Rows for a runner's tables. */
/* clang-format off */
#define QUALITY_PARAMS                                                                             \
    {"quality", BFW_BOOL | BFW_MAP, BFW_WITH_BASELINE | BFW_PATH, NULL,                            \
     "compare the output with a reference's: true, or reference, text, chunks and context"}

#define QUALITY_METRICS                                                                            \
    {"kld", "nats", BFW_LOWER, "with quality: the mean KL divergence from the reference",          \
     BFW_EXACT | BFW_DISTANCE | BFW_SHOWN},                                                        \
    {"same_top_pct", "%", BFW_HIGHER, "how often the likeliest token is the reference's",          \
     BFW_EXACT | BFW_SHOWN},                                                                       \
    {"ppl", "", BFW_LOWER, "perplexity on the same text", BFW_EXACT}
/* clang-format on */

int32_t quality_check(const bfw_host *host, const request *asked);

/* What describe knows of a case's quality. It is all NULL for a case without. */
typedef struct quality_plan {
    struct reference *reference;
    const model_files *source; /* the reference, if this case would have to fetch it */
    const char *note;          /* what its logits take, if this case would make them */
} quality_plan;

/* From describe, before the case can be skipped: others learn the reference from its details. */
int32_t quality_describe(const llama_engine *build, quality_plan *out);

/* Adds to the fingerprint, or returns BFW_PENDING. */
int32_t quality_fingerprint(const llama_engine *build, const quality_plan *plan);

/* From prepare, once the case is fetched and placed. `reads` are the files of its measured job.
 * BFW_INVALID if its output is broken. */
int32_t quality_prepare(const setup *placed, const char *const *reads);

/* From run: the figures that belong in every record. The list may be empty. */
const bfw_figure *quality_figures(const bfw_host *host);

#endif
