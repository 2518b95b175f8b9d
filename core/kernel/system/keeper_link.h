/* This process's keepers, which start when a command first needs one. */
#ifndef SYSTEM_KEEPER_LINK_H
#define SYSTEM_KEEPER_LINK_H

#include "base/failure.h"
#include "base/text.h"

#include <sys/types.h>

typedef struct keeper_link {
    pid_t pid;
    int socket, pipes[2];
    bool busy;
} keeper_link;

/* Hands a request to an idle keeper, which is busy from then on. */
keeper_link *keeper_send(const buffer *request, failure *why);
void keeper_stop(keeper_link *link);
void keeper_stop_all(void);

/* Every keeper started from now on keeps this descriptor open until it has cleaned up. */
void keeper_hold(int descriptor);
/* After fork(): forgets the parent's keepers, and closes each descriptor above 2 but those held. */
void keeper_detach(void);

#endif
