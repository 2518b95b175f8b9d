/* The hooks for a case with `ops`, which runs test-backend-ops. */
#ifndef LLAMA_OPS_H
#define LLAMA_OPS_H

#include "engine.h"

int32_t ops_describe(const llama_engine *build);
int32_t ops_prepare(const llama_engine *build);
int32_t ops_run(const llama_engine *build);

#endif
