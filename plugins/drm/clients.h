/* Which processes hold memory on an AMD or Intel GPU. */
#ifndef DRM_CLIENTS_H
#define DRM_CLIENTS_H

#include "sensors/gpu.h"

/* The fdinfo text of each context that these processes have on any GPU, once. NULL if the kernel
 * keeps some of them from this user, as for a container that runs as root. */
const bfw_value *clients_of(const bfw_host *host, const int32_t *processes);

/* What those contexts hold on one GPU. */
double clients_bytes(const bfw_host *host, const bfw_value *clients, const device *gpu);

/* The name of the file in which ROCm counts a process's memory on the GPU; NULL if it does not. */
const char *clients_rocm_file(const bfw_host *host, const device *gpu);

/* Enters ROCm's processes, which every user may see, into `look`. */
void clients_add_rocm(const bfw_host *host, const char *file, const int32_t *engine,
                      gpu_look *look);

#endif
