/* Getting a case ready on this machine: its places, environment, build and fingerprint. */
#ifndef RUN_PREPARE_H
#define RUN_PREPARE_H

#include "run/sitting.h"

/* Changes nothing outside bfw. False only where the runner refuses the configuration. */
bool case_describe(sitting *in, case_state *state, failure *why);
/* Builds, prepares and describes again, once. False if the sitting has to stop. */
bool case_prepare(sitting *in, case_state *state, failure *why);
/* Prepares only if that is needed to know the fingerprint. */
bool case_settle(sitting *in, case_state *state, failure *why);

#endif
