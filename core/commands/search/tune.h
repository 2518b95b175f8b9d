/* `bfw tune`: a race that drops the slowest third each round, then a paired confirmation. */
#ifndef SCHEDULE_TUNE_H
#define SCHEDULE_TUNE_H

#include "run/sitting.h"

bool tune_check(const plan *in, const json_t *over, failure *why);
bool tune_run(sitting *in, failure *why);

#endif
