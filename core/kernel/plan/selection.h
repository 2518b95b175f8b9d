/* --only and --shard: which cases are wanted. */
#ifndef PLAN_SELECTION_H
#define PLAN_SELECTION_H

#include "plan/plan.h"

/* From "AXIS=VALUE" words to a map of each axis to its wanted values. */
json_t *selection_parse(const json_t *words, failure *why);
/* Refuses an axis or value that none of `all_axes`, a list of cases' axes, has. */
bool selection_check(const json_t *only, const json_t *all_axes, failure *why);
/* `spared` is an axis to leave out of the test, as the compared one is for a baseline. */
bool selection_matches(const json_t *only, const json_t *axes, const char *spared);

bool selection_narrow(plan *whole, const json_t *only, failure *why);
/* Keeps part I of N. The split depends on neither the machine nor the order in the file. */
bool selection_shard(plan *whole, const char *shard, failure *why);

#endif
