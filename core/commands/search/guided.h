/* The search by model: one run at a time, of the case that the runs so far make most promising. */
#ifndef SEARCH_GUIDED_H
#define SEARCH_GUIDED_H

#include "search/tuning.h"

/* Looks at a case only when it is proposed, and fills in `ranked`. False if the sitting has to
 * stop. The finding's `trail` lists what was tried, and a later sitting goes on from there. */
bool guided_run(tuning *search, failure *why);

#endif
