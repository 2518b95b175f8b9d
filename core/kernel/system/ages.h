/* The modification times of a tree that is about to be built. */
#ifndef SYSTEM_AGES_H
#define SYSTEM_AGES_H

#include <time.h>

/* Gives the files below `top` times from `start` on, in the order of those that they have. */
void ages_renew(const char *top, struct timespec start);

#endif
