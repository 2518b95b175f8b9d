/* From a case's runs to its figures: one for each run, set of labels and metric. */
#ifndef JUDGE_SERIES_H
#define JUDGE_SERIES_H

#include "store/runs.h"

typedef struct point {
    double value;
    size_t records; /* how many were averaged */
    const run *origin;
    const figure *figure;
    bool compared; /* it is in a round that gave a verdict */
} point;

typedef struct measurements {
    const char *name, *unit;
    const char *note; /* the newest */
    uint64_t better, flags;
    double step;
    point *points;
    size_t count;
} measurements;

typedef struct series {
    const json_t *labels;
    measurements *metrics;
    size_t metric_count;
} series;

/* Borrows from the runs that it was made of. */
typedef struct series_set {
    series *items;
    size_t count;
    json_t *index;
} series_set;

/* Whether a run's records enter the statistics. */
bool series_counts(const run *candidate);
/* With a `metric`, only that one. */
series_set series_collect(const run_list *runs, const char *metric);
void series_set_free(series_set *set);
#define AUTO_SERIES CLEANUP(series_set_free)

const series *series_find(const series_set *set, const json_t *labels);
/* NULL unless it has at least one figure. */
const measurements *series_metric(const series *one, const char *name);
bool series_has_metric(const series_set *set, const char *name);
/* Whether `labels` has all of `wanted`. */
bool series_matches(const json_t *labels, const json_t *wanted);
/* Whether `one` has the `wanted` labels; if no series of the set has, all decide. */
bool series_decides(const series_set *set, const series *one, const json_t *wanted);
double *measurements_values(const measurements *metric);
bool measurements_lower_is_better(const measurements *metric);

/* The status that its runs give a case, and the run that gave it one other than ok. */
int series_standing(const run_list *runs, const run **cause);

#endif
