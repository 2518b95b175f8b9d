/* Slips in a configuration that make its variants measure the same thing under different names. */
#ifndef RUN_SLIPS_H
#define RUN_SLIPS_H

#include "plan/plan.h"
#include "run/case_state.h"

/* Adds to the warnings of a case that has been described. */
void slips_warn(const plan *whole, case_state *state);

#endif
