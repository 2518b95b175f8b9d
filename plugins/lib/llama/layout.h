/* How much of a model each way of offloading puts where, and whether there is room for it. */
#ifndef LLAMA_LAYOUT_H
#define LLAMA_LAYOUT_H

#include "hardware.h"
#include "models/shape.h"

/* A model, its context, and the room that there is. */
typedef struct sizing {
    const bfw_host *host;
    const model_shape *shape;
    model_context context;
    int64_t cache;                /* 0 where it cannot be sized */
    bool cache_on_gpu, attention; /* -nkvo is off; flash attention is surely on */
    int64_t gpu_room, host_room;  /* INT64_MAX where the memory is unknown */
    int64_t own_vram;             /* as in `hardware` */
} sizing;

/* Where one way of offloading puts a model. */
typedef struct layout {
    int64_t layers; /* for -ngl; above the model's count for all */
    int64_t on_gpu, on_host;
    const char *fault; /* why it does not fit, or NULL */
} layout;

/* `flags`, with all else of the case that sizes its cache. For the functions below. */
const bfw_value *layout_flags(const bfw_host *host, const request *asked, const bfw_value *flags);

/* The context of `tokens` that needs the most memory, of those that `flags` sweep. */
model_context layout_context(const bfw_host *host, const model_shape *shape, const bfw_value *flags,
                             int64_t tokens);

/* A model on a machine that has nothing else to do. */
sizing layout_idle(const bfw_host *host, const hardware *have, const model_shape *shape,
                   int64_t tokens, const bfw_value *flags);

/* The same, in the memory that is free now. */
sizing layout_busy(sizing place, const hardware *have);

layout layout_of(const sizing *place, offload way);

/* As many layers on the GPU as fit, up to `most`. */
layout layout_of_layers(const sizing *place, int64_t most);

/* An estimate of the compute buffer. */
int64_t layout_compute_bytes(const sizing *place);

/* "takes 2.8 GiB of 7.0 GiB usable VRAM" */
const char *layout_note(const sizing *place, const layout *laid);

#endif
