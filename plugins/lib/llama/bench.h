/* The hooks for a case that runs llama-bench. */
#ifndef LLAMA_BENCH_H
#define LLAMA_BENCH_H

#include "engine.h"

int32_t bench_describe(const llama_engine *build);

/* Derives `flags` and `models` (from path to name) for measure_run(), besides what stages.h does.
 */
int32_t bench_prepare(const llama_engine *build);

#endif
