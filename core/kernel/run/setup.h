#ifndef RUN_SETUP_H
#define RUN_SETUP_H

#include "run/sitting.h"

/* Creates a group's ${work} and runs its setups, unless that has been done for the group as it
 * now is. A failure becomes the status of the group's cases. False if the sitting has to stop. */
bool setup_group(sitting *in, size_t group, failure *why);

#endif
