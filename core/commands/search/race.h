/* The race: each round runs the survivors once, and drops the slowest third. */
#ifndef SEARCH_RACE_H
#define SEARCH_RACE_H

#include "search/tuning.h"

/* Gives each member the take of its race. Both return false if the sitting has to stop. */
bool race_enter(tuning *search, failure *why);
/* Fills in `ranked`. */
bool race_run(tuning *search, failure *why);

#endif
