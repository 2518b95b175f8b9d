/* The GPUs and memory that a case has. */
#ifndef LLAMA_HARDWARE_H
#define LLAMA_HARDWARE_H

#include "gpus.h"

typedef struct hardware {
    gpu_listing listed;
    device_list detected; /* the machine's GPUs, of the vendor that a case gets */
    device_list used;     /* by the case: of the listed ones, or else of those */
    bool has_gpu;         /* one is listed, detected or assumed */
    size_t gpus;          /* how many the case uses; at least 1 */
    int64_t real_vram;    /* of those together; 0 if unknown */
    int64_t vram, ram;    /* the same, or what the parameters assume */
    int64_t reserve;      /* to leave free on each device */
    int64_t held_vram;    /* what other programs hold now */
    int64_t own_vram;     /* what a GPU holds beyond this comes out of the RAM */
} hardware;

int32_t hardware_read(const llama_engine *build, hardware *out);

/* Takes `bytes` that something else will need from the GPUs' memory, or from the host's. */
void hardware_set_aside(hardware *have, int64_t bytes, bool on_gpu);

/* For a case that needs a GPU: BFW_SKIPPED where the machine has none, or not those of `gpus`. */
int32_t hardware_require_gpu(const llama_engine *build, const hardware *have);

/* Why a case that needs a GPU would run on the CPU, or NULL. */
const char *hardware_fallback(const hardware *have);

/* How many processes the kernel has killed for want of memory. */
int64_t hardware_oom_kills(void);

#endif
