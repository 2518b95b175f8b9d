/* Shuffled rounds. Each function returns false if the sitting has to stop. */
#ifndef SCHEDULE_ROUNDS_H
#define SCHEDULE_ROUNDS_H

#include "run/demand.h"

/* Prepares the players, runs their groups' setups, and gives each the take that now fits. */
bool rounds_get_ready(sitting *in, subject *const *players, size_t count, failure *why);
/* Warm-ups as needed, then one run of each player that is still in, in a fresh order. */
bool rounds_play(sitting *in, subject *const *players, size_t count, int64_t number, identifier id,
                 bool one_strike, failure *why);
bool rounds_wanted(sitting *in, contest *rules);
/* Plays rounds until the contest needs no more. */
bool rounds_run(sitting *in, contest *rules, failure *why);

#endif
