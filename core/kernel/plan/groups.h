/* The steps of plan_make() that look at all cases together. */
#ifndef PLAN_GROUPS_H
#define PLAN_GROUPS_H

#include "plan/plan.h"

/* Gathers the cases that differ only in the compared axis, and picks their baselines. */
bool groups_form(plan *out, bool from_first, failure *why);
/* Gives equal cases keys of their own, so that they stay separate. */
void groups_separate_twins(plan *out);

#endif
