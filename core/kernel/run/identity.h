/* The parts of a case's fingerprint that its runner knows nothing of. */
#ifndef RUN_IDENTITY_H
#define RUN_IDENTITY_H

#include "run/sitting.h"

/* The variables that are inherited beyond the base list, and so belong in the fingerprint. */
json_t *identity_passed_variables(const case_state *state);
/* The machine, the environment, the build, and what runs before and around the engine. */
void identity_add_surroundings(const sitting *in, case_state *state);
bool identity_add_inputs(case_state *state, failure *why);

#endif
