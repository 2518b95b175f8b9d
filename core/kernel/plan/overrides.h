/* --set NAME=VALUE */
#ifndef PLAN_OVERRIDES_H
#define PLAN_OVERRIDES_H

#include "plan/config.h"

/* NAME is an axis, a variable, a setting or else a parameter, in that order. */
bool overrides_apply(config *file, const char *assignment, failure *why);
/* Gives the axis these values wherever it appears, or adds it to every group of the matrix. */
void overrides_replace_axis(config *file, const char *axis, const json_t *values);

#endif
