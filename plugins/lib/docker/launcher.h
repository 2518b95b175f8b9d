/* Starts llama.cpp's programs in a container. */
#ifndef DOCKER_LAUNCHER_H
#define DOCKER_LAUNCHER_H

#include "llama/launcher.h"

extern const llama_launcher docker_launcher;

#endif
