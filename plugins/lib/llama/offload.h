/* The parameter `offload`: whether a model fits that way, and the flags that put it there. */
#ifndef LLAMA_OFFLOAD_H
#define LLAMA_OFFLOAD_H

#include "layout.h"

typedef struct offload_fit {
    const char *note;    /* how the case fits */
    const char *crowded; /* or NULL: why it does not fit beside what other programs hold now */
} offload_fit;

/* Adds to `flags`; or returns BFW_SKIPPED for what would not fit even an idle machine. `shape` is
 * NULL where the model's header is not known yet. What cannot be sized is tried. A take that is
 * continued keeps its layers. */
int32_t offload_place(const llama_engine *build, const hardware *have, const model_shape *shape,
                      int64_t tokens, bfw_value *flags, offload_fit *out);

/* The setting to try if a case with these flags runs out of memory. */
const char *offload_remedy(const llama_engine *build, const hardware *have,
                           const model_shape *shape, int64_t tokens, const bfw_value *flags);

#endif
