/* The search only picks. Fresh paired rounds then test the pick, its limits and the front. */
#ifndef SEARCH_CONFIRMATION_H
#define SEARCH_CONFIRMATION_H

#include "search/tuning.h"

/* Writes the outcome into the finding. *winner is NULL if no case is left. False if the sitting
 * has to stop. */
bool confirmation_run(tuning *search, case_state **winner, failure *why);

#endif
