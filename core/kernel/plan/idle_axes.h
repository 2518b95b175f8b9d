/* Axes that do not reach what they seem to. */
#ifndef PLAN_IDLE_AXES_H
#define PLAN_IDLE_AXES_H

#include "plan/plan.h"

void idle_axes_warn(const plan *whole);

#endif
