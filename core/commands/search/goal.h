/* What a tune is after, beside the compared metric: compare.limits and compare.aims. */
#ifndef SEARCH_GOAL_H
#define SEARCH_GOAL_H

#include "plan/plan.h"
#include "search/limit.h"
#include "search/steering.h"

typedef struct goal {
    limit limits[MOST_LIMITS];
    size_t limit_count;
    const char *aims[MOST_AIMS];
    bool exact_aims[MOST_AIMS];
    size_t aim_count;
} goal;

/* For the cases of one search, which must measure alike. */
bool goal_read(goal *out, const plan *whole, const size_t *cases, size_t count, failure *why);

#endif
