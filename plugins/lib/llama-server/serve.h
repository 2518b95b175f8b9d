/* One run: the life of one llama-server, from its start to the judgement of its log. */
#ifndef LLAMA_SERVER_SERVE_H
#define LLAMA_SERVER_SERVE_H

#include "llama/engine.h"

int32_t serve_once(const llama_engine *build);

#endif
