/* The GPUs that a build of llama.cpp sees, and showing it only those of the parameter `gpus`. */
#ifndef LLAMA_GPUS_H
#define LLAMA_GPUS_H

#include "devices/device.h"
#include "engine.h"

typedef struct gpu_listing {
    bool told; /* false where the build cannot list its devices */
    device_list seen;
} gpu_listing;

/* Whether the case's GPUs may come from where probes do not look: a wrapper, or RPC servers. */
bool gpus_are_elsewhere(const llama_engine *build);

/* What the build sees under the case's `gpus`, with the free memory of the campaign's start. */
int32_t gpus_list(const llama_engine *build, gpu_listing *out);

/* Those of `seen` among which llama.cpp spreads a model under the case's flags. */
device_list gpus_used(const llama_engine *build, device_list seen);

/* Those of `all` that `indexes` names. They count among the devices that llama.cpp would use, or,
 * if one lies beyond those, among all. */
device_list gpus_numbered(const bfw_host *host, device_list all, const bfw_value *indexes);

/* Sets the build's `selection`. *renumbered tells that it differs from the indexes as typed. */
int32_t gpus_select(llama_engine *build, bool *renumbered);

#endif
