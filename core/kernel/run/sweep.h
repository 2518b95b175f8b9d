/* `bfw run`: each group in turn, and only what the store lacks. */
#ifndef RUN_SWEEP_H
#define RUN_SWEEP_H

#include "run/sitting.h"

/* Describes every selected case. False where a runner refuses the configuration. */
bool sweep_describe(sitting *in, failure *why);
/* Finds what is stored and estimates what is left, without changing anything. */
void sweep_survey(sitting *in);
bool sweep_run(sitting *in, failure *why);

#endif
