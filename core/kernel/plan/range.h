/* --range A..B */
#ifndef PLAN_RANGE_H
#define PLAN_RANGE_H

#include "plan/plan.h"

/* Replaces the values of the compared axis: by commits where build.ref names it, else integers. */
bool range_apply(plan *out, const char *range, failure *why);

#endif
