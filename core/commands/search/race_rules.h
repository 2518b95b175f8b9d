/* The arithmetic of a race, as pure functions. */
#ifndef SEARCH_RACE_RULES_H
#define SEARCH_RACE_RULES_H

#include "base/memory.h"

/* How many of `entrants` run in `round`, counted from 0; 0 once the race is over. */
size_t race_rules_size(size_t entrants, size_t round);
/* logs[i][r] is the log speed of survivor i in round r. The highest scores stay. */
void race_rules_scores(const double *const *logs, size_t survivors, size_t rounds, double *scores);

#endif
