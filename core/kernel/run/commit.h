/* A run's way into the store, without its secrets. */
#ifndef RUN_COMMIT_H
#define RUN_COMMIT_H

#include "run/sitting.h"

/* A run with its id and its start. */
run commit_begin_run(const sitting *in, run_role role);
/* Stores it, and appends it to the take unless it is a setup's or a failed prepare. */
bool commit_run(sitting *in, player who, run *ended, const process_logs *processes, failure *why);
/* Keeps the output of a failed build or prepare as a run, and notes its id in `log_run`. */
bool commit_failure(sitting *in, case_state *state, const process_logs *processes, failure *why);

#endif
