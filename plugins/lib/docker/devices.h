/* The options that give a container the user's identity, CPUs and GPUs. */
#ifndef DOCKER_DEVICES_H
#define DOCKER_DEVICES_H

#include <bfw/plugin.h>

void devices_add_user(const bfw_host *, bfw_value *words);
void devices_add_cpus(const bfw_host *, bfw_value *words);
/* All GPUs of the vendor that the image is for. `gpus` chooses among them inside. */
void devices_add_gpus(const bfw_host *, bfw_value *words);

#endif
