/* The inside of a plugin, for the host's own modules. */
#ifndef HOST_LOADED_H
#define HOST_LOADED_H

#include "host/worker.h"

struct plugin {
    char *path;
    json_t *description, *schema;
    worker worker; /* what each new worker starts with */
    worker_link process;
};

#endif
