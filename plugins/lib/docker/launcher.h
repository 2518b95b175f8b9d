/* Starts llama.cpp's programs in a container. */
#ifndef DOCKER_LAUNCHER_H
#define DOCKER_LAUNCHER_H

#include "llama/launcher.h"

/* clang-format off */
#define DOCKER_PARAMS                                                                              \
    {"image", BFW_STRING, 0, "\"auto\"", "pulled if missing; auto is the official one for the GPU"},\
    {"memory", BFW_SIZE, 0, NULL, "the container's memory limit, which spares cached files"},       \
    {"volumes", BFW_LIST, 0, NULL, "more mounts, each as SOURCE:/TARGET[:ro]"},                    \
    {"docker_args", BFW_COMMAND, 0, NULL, "more options for docker run"},                          \
    {"client", BFW_STRING, BFW_PATH, "\"docker\"", "docker, podman, or the path of either"}
/* clang-format on */

extern const llama_launcher docker_launcher;

#endif
