/* The hooks for a case that runs llama-bench. */
#ifndef LLAMA_BENCH_H
#define LLAMA_BENCH_H

#include "engine.h"

int32_t bench_describe(const llama_engine *build);

/* Derives `args`, `files`, `flags`, `models` (from path to name), `for_gpu` and `idle_gpu` for
 * measure_run(). */
int32_t bench_prepare(const llama_engine *build);

#endif
