/* `bfw bisect`: noisy probes against the good end, until one value holds the probability. */
#ifndef SEARCH_BISECT_H
#define SEARCH_BISECT_H

#include "run/sitting.h"

bool bisect_check(const plan *in, failure *why);
bool bisect_run(sitting *in, failure *why);

#endif
