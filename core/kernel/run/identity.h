/* The parts of a case's fingerprint that its runner knows nothing of. */
#ifndef SCHEDULE_IDENTITY_H
#define SCHEDULE_IDENTITY_H

#include "run/sitting.h"

/* The variables that are inherited beyond the base list, and so belong in the fingerprint. */
json_t *identity_passed_variables(const subject *member);
/* The machine, the environment, the build, and what runs before and around the engine. */
void identity_add_surroundings(const sitting *in, subject *member);
bool identity_add_inputs(subject *member, failure *why);

#endif
