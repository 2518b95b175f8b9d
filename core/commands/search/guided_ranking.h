#ifndef SEARCH_GUIDED_RANKING_H
#define SEARCH_GUIDED_RANKING_H

#include "search/tuning.h"

/* Fills in `ranked` by what the model expects of the cases that ran. In the finding's `race`,
 * round r has each case's r-th run. */
void guided_rank(tuning *search);

#endif
