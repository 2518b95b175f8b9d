/* Programs and libraries that are mounted from the host, which the image's id does not cover. */
#ifndef DOCKER_MOUNTED_H
#define DOCKER_MOUNTED_H

#include <bfw/plugin.h>

/* From describe: fingerprints `program`, its wrappers and the libraries that it may load. */
int32_t mounted_fingerprint(const bfw_host *, const char *program);

#endif
