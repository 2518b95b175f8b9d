/* What a container sees of the host's files. */
#ifndef DOCKER_MOUNTS_H
#define DOCKER_MOUNTS_H

#include "llama/launcher.h"

/* Where a job finds `file`: at its own path, unless that cannot work in the image. */
const char *mounts_path(const bfw_host *, const char *file);

/* The options for the job's files, ${work}, ${build.dir} and `volumes`. */
void mounts_add(const bfw_host *, const llama_job *, bfw_value *words);

/* What `volumes` and `docker_args` mount, as a map from target to source. */
const bfw_value *mounts_given(const bfw_host *);

/* The host's name for a path in the container, or NULL if it is the image's own. */
const char *mounts_host_path(const bfw_host *, const char *path);

/* Whether a path in the container is in a volume that the daemon keeps, out of bfw's sight. */
bool mounts_in_named_volume(const bfw_host *, const char *path);

#endif
