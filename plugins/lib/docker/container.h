/* One container for each job, and none left afterwards. */
#ifndef DOCKER_CONTAINER_H
#define DOCKER_CONTAINER_H

#include "llama/launcher.h"

/* `bin_dir`, as the container sees it. */
const char *container_bin_dir(const bfw_host *);

/* As in llama_launcher. */
const char *const *container_command(const bfw_host *, const llama_job *);
bfw_command container_launch(const bfw_host *, const llama_job *);
int32_t container_explain(const bfw_host *, const llama_job *, bool starved,
                          const bfw_process **process);
bool container_is_isolated(const bfw_host *);

/* Once per campaign, removes the containers of a bfw that died together with its keeper. */
int32_t container_remove_orphans(const bfw_host *);

#endif
