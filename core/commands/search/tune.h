/* `bfw tune`: a race that drops the slowest third each round, then a paired confirmation. */
#ifndef SEARCH_TUNE_H
#define SEARCH_TUNE_H

#include "run/sitting.h"

bool tune_check(const plan *in, const json_t *over, failure *why);
bool tune_run(sitting *in, failure *why);

#endif
