/* The hooks for a case that runs llama-bench. */
#ifndef LLAMA_BENCH_H
#define LLAMA_BENCH_H

#include "engine.h"

int32_t bench_describe(const llama_engine *build);

/* Derives `flags`, `models` (from path to name) and `progress` (whether the build has that flag)
 * for measure_run(), besides what stages.h and varying.h do. */
int32_t bench_prepare(const llama_engine *build);

#endif
