/* The docker (or podman) command line. */
#ifndef DOCKER_CLIENT_H
#define DOCKER_CLIENT_H

#include <bfw/plugin.h>
#include <stdbool.h>

const char *client_name(const bfw_host *);
bool client_is_podman(const bfw_host *);

/* Whether root in a container is the user on the host. */
bool client_is_rootless(const bfw_host *);
bool client_is_desktop(const bfw_host *);

/* Runs the client with `args`, as a helper that must answer promptly. */
int32_t client_query(const bfw_host *, const char *const *args, const bfw_process **out);

/* One line on why the client itself failed, with the remedy where it is known. */
const char *client_explain(const bfw_host *, const bfw_process *);

#endif
