/* The parameter `offload`: whether a model fits that way, and the flags that put it there. */
#ifndef LLAMA_OFFLOAD_H
#define LLAMA_OFFLOAD_H

#include "hardware.h"
#include "models/shape.h"

/* The context of `tokens` that needs the most memory, of those that `flags` sweep. */
model_context offload_context(const bfw_host *host, const model_shape *shape,
                              const bfw_value *flags, int64_t tokens);

/* Adds to `flags`, and says in *note how the case fits; or returns BFW_SKIPPED. `shape` is NULL
 * where the model's header is not known yet. What cannot be sized is tried. */
int32_t offload_place(const llama_engine *build, const hardware *have, const model_shape *shape,
                      int64_t tokens, bfw_value *flags, const char **note);

#endif
