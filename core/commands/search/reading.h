/* From a case's figures to what a search ranks and limits. */
#ifndef SEARCH_READING_H
#define SEARCH_READING_H

#include "judge/series.h"
#include "run/case_state.h"
#include "search/goal.h"

#define SMALLEST_FIGURE 1e-12 /* stands for the 0 that an exact metric may have */

typedef struct reading {
    double figure;    /* the mean over the deciding series of the log median; higher is better */
    double value;     /* the same in the metric's unit. Both are NaN if there is no such series */
    double coverage;  /* how much of what is aimed at it has measured */
    identifier tests; /* which series those were */
} reading;

reading reading_of(const series_set *figures, const bench_case *planned, const char *metric);
/* The figures of one run, or none if it is NULL or has failed. */
series_set reading_figures_of(const run *ran);

typedef struct compliance {
    double excess; /* the largest over the limits, as limit_excess(); -1 without any */
    bool sure;     /* more runs would not change its sign */
    double excesses[MOST_LIMITS]; /* NaN where nothing is known yet */
} compliance;

/* A limit applies to the worst of the deciding series. Without figures, only the limits count that
 * the case's `details.exact` can answer. Adds {metric, limit, value} to `misses` unless NULL. */
compliance reading_compliance(const series_set *figures, const case_state *state, const goal *aim,
                              json_t *misses);

/* Whether it could not be had, or left with a run of this take in this round or before. */
bool reading_dropped_out(player who, int64_t round);

#endif
