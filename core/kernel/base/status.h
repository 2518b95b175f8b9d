/* The names of the ABI's statuses, as stored and reported. */
#ifndef BASE_STATUS_H
#define BASE_STATUS_H

#include <bfw/plugin.h>

const char *status_name(int status);
/* BFW_FAILED for a name that this release does not know. */
int status_from_name(const char *name);

#endif
