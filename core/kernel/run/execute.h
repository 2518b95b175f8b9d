/* One run, from the pause before it to its commit. */
#ifndef RUN_EXECUTE_H
#define RUN_EXECUTE_H

#include "run/sharing.h"

/* A run's place in a round. */
typedef struct turn {
    run_role role;
    identifier round_id;
    int64_t round, position;
    bool one_strike;          /* any failure makes the case leave */
    bool balanced, automatic; /* as in run_schedule, and whether rounds are "auto" */
    double deadline_s;        /* of measure.budget, on the steady clock; 0 for none */
    sharing *shared;          /* whose next turn this is; NULL for a process of its own */
} turn;

/* False if the sitting has to stop: it was interrupted, or the store failed. A setup's result
 * goes to its status; a case that leaves the sitting gets `left`. */
bool execute_run(sitting *in, player who, turn when, failure *why);

#endif
