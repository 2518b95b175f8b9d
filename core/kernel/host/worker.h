/* The forked process in which a plugin's hooks run, so that a crash or a hang costs one call. */
#ifndef HOST_WORKER_H
#define HOST_WORKER_H

#include "base/failure.h"
#include "host/services.h"

#include <sys/types.h>

typedef struct worker_link {
    pid_t pid; /* 0 while there is none */
    channel link;
    pulse *pulse;
} worker_link;

/* The worker gets its own copy of `plugin`. */
bool worker_start(worker_link *process, const worker *plugin, failure *why);
/* Returns the wait status, once the worker and its keeper have both gone. */
int worker_stop(worker_link *process);

#endif
