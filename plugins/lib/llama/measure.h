/* One run of llama-bench: records its rows as they come, and judges them against the request. */
#ifndef LLAMA_MEASURE_H
#define LLAMA_MEASURE_H

#include "engine.h"

/* Runs what bench_prepare() derived. */
int32_t measure_run(const llama_engine *build);

#endif
