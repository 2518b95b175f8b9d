/* The GPUs and memory that a case has. */
#ifndef LLAMA_HARDWARE_H
#define LLAMA_HARDWARE_H

#include "engine.h"

typedef struct hardware {
    const bfw_value *listed; /* from engine_gpus(); NULL where the build cannot tell */
    size_t detected;         /* GPUs of the machine, of the vendor with the most memory */
    bool has_gpu;            /* one is listed, detected or assumed */
    size_t gpus;             /* how many of them the case uses */
    int64_t real_vram;       /* of those together; 0 if unknown */
    int64_t vram, ram;       /* the same, or what the parameters assume */
    int64_t reserve;         /* to leave free on each device */
} hardware;

int32_t hardware_read(const llama_engine *build, hardware *out);

/* Takes `bytes` that something else will need from the GPUs' memory, or from the host's. */
void hardware_set_aside(hardware *have, int64_t bytes, bool on_gpu);

/* For a case that needs a GPU: BFW_SKIPPED where the machine has none, or not those of `gpus`. */
int32_t hardware_require_gpu(const llama_engine *build, const hardware *have);

/* Why a case that needs a GPU would run on the CPU, or NULL. */
const char *hardware_fallback(const llama_engine *build, const hardware *have);

/* The vendor whose GPUs a case gets: the one with the most memory. NULL without a GPU. */
const char *hardware_vendor(const bfw_host *host);

/* How many processes the kernel has killed for want of memory. */
int64_t hardware_oom_kills(void);

#endif
