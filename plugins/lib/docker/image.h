/* Choosing, identifying and pulling the case's image. */
#ifndef DOCKER_IMAGE_H
#define DOCKER_IMAGE_H

#include <bfw/plugin.h>

/* The parameter `image`, with "auto" settled for this machine. */
const char *image_name(const bfw_host *);

/* The image's id, the same throughout a campaign. BFW_PENDING if it is still to be pulled; then,
 * if the client cannot even say, *fault tells why. */
int32_t image_find(const bfw_host *, const char **id, const char **fault);

/* Pulls the image unless it is there. A failure is given to stop(). */
int32_t image_fetch(const bfw_host *, const char **id);

#endif
