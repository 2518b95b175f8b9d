/* Variables that `docker_args` gives a container without spelling out their values. */
#ifndef DOCKER_VARIABLES_H
#define DOCKER_VARIABLES_H

#include <bfw/plugin.h>
#include <stdbool.h>

/* Whether its name ends in TOKEN, KEY, SECRET or PASSWORD. */
bool variables_is_secret(const bfw_host *, const char *name);
/* From describe: adds what `-e NAME` and `--env-file FILE` stand for to the fingerprint. */
int32_t variables_fingerprint(const bfw_host *);

#endif
