#ifndef RUN_SETUP_H
#define RUN_SETUP_H

#include "run/sitting.h"

/* Creates the ${work} of a player's group and runs its setups, unless the player goes on from runs
 * for which that was done. A failure becomes the status of the group's cases. False if the sitting
 * has to stop. */
bool setup_group(sitting *in, player who, failure *why);

#endif
