/* Rounds in one process: a runner takes many turns, in an order that is fixed when it starts. */
#ifndef RUN_SHARING_H
#define RUN_SHARING_H

#include "run/sitting.h"

typedef struct sharing sharing;

/* NULL where the settings or the runner demand a process for each run. */
sharing *sharing_open(const sitting *in, const player *players, size_t count);
/* Ends the process, if there is one. */
void sharing_close(sharing **shared);

/* Whether the process that is running has this case as its next turn. */
bool sharing_has_next(const sharing *shared, const case_state *state);
/* Starts a process for these turns, which are cases among its players. */
void sharing_start(sharing *shared, case_state *const *turns, size_t count);
/* Awaits the next turn. False if the run has to be made in a process of its own, as all do once a
 * shared one has failed; `ended` then has a warning that says why. */
bool sharing_take_turn(sharing *shared, run *ended, hook_reply *reply);
bool sharing_is_usable(const sharing *shared);

#endif
