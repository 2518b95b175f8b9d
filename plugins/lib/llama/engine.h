/* The llama.cpp build of a case: starting its programs, and what they say of themselves. */
#ifndef LLAMA_ENGINE_H
#define LLAMA_ENGINE_H

#include "launcher.h"
#include "request.h"

typedef struct llama_engine {
    const bfw_host *host;
    const llama_launcher *launcher;
    const request *request;
    const char *id; /* from the launcher; NULL while there is nothing to probe */
    /* The "K=V" that show it only the GPUs of `gpus`. In run, where it is NULL, those of prepare.
     */
    const bfw_value *selection;
} llama_engine;

/* For describe: fingerprints the build and sets `id`, which stays NULL while there is none yet. */
int32_t engine_identify(llama_engine *self);

/* For prepare: fetches the build and sets `id`. */
int32_t engine_fetch(llama_engine *self);

/* Returns BFW_PENDING, and says why there is no `id`. */
int32_t engine_pending(const llama_engine *self);

/* A job with the case's GPUs, which reads no files yet. */
llama_job engine_job(const llama_engine *self, const char *program, const bfw_value *args);

/* Runs a job, like exec(); *out is always set. May return BFW_OOM. */
int32_t engine_run(const llama_engine *self, const llama_job *job, const bfw_process **out);

/* The halves of engine_run(), for a job in the background: start `command`, and give engine_end()
 * the status and the process that its end came with. */
typedef struct engine_launch {
    const llama_job *job;
    bfw_command command;
    int64_t oom_kills;
} engine_launch;

engine_launch engine_begin(const llama_engine *self, const llama_job *job);
int32_t engine_end(const llama_engine *self, const engine_launch *launch, int32_t status,
                   const bfw_process **process);

/* The word for `program` in llama.cpp's single program, `llama`: "bench". NULL if it has none. */
const char *engine_verb(const char *program);

/* How a job names a file of the host. */
const char *engine_path(const llama_engine *self, const char *file);

/* Runs `program` to hear what it says, once per build, arguments and environment. *answer gets
 * {out, err, exit_code}. Fails only where the program does not start, crashes or hangs. */
int32_t engine_ask(const llama_engine *self, const char *program, const char *const *args,
                   const bfw_value **answer);

/* The --help of the case's program as a map from each flag, under its name in flags.h, to
 * {spelling, values, default}: in llama-bench, "-fa" has the values "0|1" and the default "0". */
int32_t engine_flags(const llama_engine *self, const bfw_value **flags);

/* Whether a device or buffer type of that name is the host's memory. */
bool engine_is_host(const char *name);

#endif
