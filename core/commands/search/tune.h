/* `bfw tune`: a race or a search by model, and then a paired confirmation. */
#ifndef SEARCH_TUNE_H
#define SEARCH_TUNE_H

#include "run/sitting.h"

bool tune_check(const plan *whole, const json_t *over, failure *why);
/* Describes the cases that will be raced, and of each other search the first. False where a runner
 * refuses the configuration. */
bool tune_describe(sitting *in, failure *why);
bool tune_run(sitting *in, failure *why);

#endif
