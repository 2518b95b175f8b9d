/* Shuffled rounds. Each function returns false if the sitting has to stop. */
#ifndef RUN_ROUNDS_H
#define RUN_ROUNDS_H

#include "run/contest.h"
#include "run/sharing.h"

typedef struct round_plan {
    int64_t number;
    identifier id;
    size_t warmups;
    bool lead_in;               /* it opens with a discarded run of its first case */
    bool balance;               /* the same, unless that case has just run */
    bool one_strike, automatic; /* as in `turn` */
    double deadline_s;
    sharing *shared;     /* or NULL */
    int64_t last_number; /* up to which a shared process is told the order */
} round_plan;

/* With a new id, and the warm-ups and lead-in of the settings. */
round_plan rounds_plan(const measure_settings *measure, int64_t number);
/* Prepares the players, runs their groups' setups, and gives each a take that its runs may join. */
bool rounds_get_ready(sitting *in, const player *players, size_t count, failure *why);
/* Until the case has had `wanted` warm-ups in this sitting, or has left. */
bool rounds_warm_up(sitting *in, player who, size_t wanted, int64_t round, failure *why);
/* Warm-ups as needed, then one run of each player that is still in, in a fresh order. */
bool rounds_play(sitting *in, const player *players, size_t count, const round_plan *round,
                 failure *why);
/* Plays rounds until the contest needs no more. */
bool rounds_run(const contest *game, failure *why);

#endif
