/* `bfw bisect`: the ends in paired rounds, then single runs until one value holds the weight. */
#ifndef SEARCH_BISECT_H
#define SEARCH_BISECT_H

#include "run/sitting.h"

bool bisect_check(const plan *whole, failure *why);
bool bisect_run(sitting *in, failure *why);

#endif
