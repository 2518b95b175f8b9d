/* One run, from the pause before it to its commit. */
#ifndef SCHEDULE_EXECUTE_H
#define SCHEDULE_EXECUTE_H

#include "run/sitting.h"

/* A run's place in a round. */
typedef struct turn {
    run_role role;
    identifier round_id;
    int64_t round, position;
    bool one_strike; /* any failure makes the case leave */
} turn;

/* False if the sitting has to stop: it was interrupted, or the store failed. A setup's result
 * goes to its status; a case that leaves the sitting gets `left`. */
bool execute_run(sitting *in, subject *member, turn when, failure *why);
/* Stores the processes of a failed build or prepare as a run, and notes its id in `log_run`. */
bool execute_store_failure(sitting *in, subject *member, const json_t *processes, failure *why);

#endif
