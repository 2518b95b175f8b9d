/* The front in a confirmation: who is on it, and who needs rounds to leave it. */
#ifndef SEARCH_FRONT_ROUNDS_H
#define SEARCH_FRONT_ROUNDS_H

#include "search/finalists.h"

/* Enters the ranked cases that the search's runs put on the front, and the nearest others. */
void front_rounds_enter(lineup *final);
/* The finalist that beats this one on all aims by verdicts, or NULL. */
finalist *front_rounds_beater(const lineup *final, const finalist *one);
/* Marks as wanted those who have too few rounds, or seem beaten without a verdict. */
void front_rounds_want(lineup *final);

#endif
