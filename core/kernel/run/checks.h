/* From what a runner replied to a run that bfw can vouch for. */
#ifndef RUN_CHECKS_H
#define RUN_CHECKS_H

#include "run/case_state.h"

/* Gives the run its status, time and warnings. It takes over the reply's records. */
void checks_read_reply(run *ended, case_state *state, hook_reply *reply, double hook_s);
/* Fails a run without figures, or without a usable one of a `compared` metric. */
void checks_figures(run *ended, const case_state *state, bool compared);
/* Makes it invalid if a file of the fingerprint has changed. */
void checks_unchanged(run *ended, const case_state *state);

#endif
