/* What the runs so far say of every point: its figure, and the chance that it is usable. The method
 * is in docs/internals/method.md. Figures are logs, and higher is better. */
#ifndef SEARCH_MODEL_H
#define SEARCH_MODEL_H

#include "search/gaussian.h"
#include "search/space.h"

#define NEAR_MISS_EXCESS 0.05   /* noise may explain it, so the point gets another chance */
enum { MODEL_FIRST_RUNS = 10 }; /* it says nothing before it has had so many */

typedef struct attempt {
    size_t point;
    double figure; /* NaN if there is none */
    bool failed;   /* the point cannot run */
    double excess; /* above 0 outside the limits, as from limit_excess(); infinite if for sure */
} attempt;

typedef struct model {
    const space *points;
    /* Borrowed: models whose figure is not negative where a point is within a limit. */
    const struct model *bounds;
    size_t bound_count;
    attempt *attempts;
    size_t count;
    size_t *good, good_count; /* the attempts with a figure */
    double *doubt;            /* their extra variance, as outliers */
    double *alike;            /* their similarities, as a lower triangle */
    size_t alike_count;
    double mean, noise;     /* `noise` is 0 until the model is calibrated */
    double shared, own;     /* the variance that the axes explain, and each point's own */
    gaussian figure, works; /* the second is empty while nothing has failed */
} model;

void model_record(model *state, attempt next);
/* Of all these attempts at once, which is quicker than recording them one by one. */
model model_of(const space *points, const attempt *attempts, size_t count);
void model_free(model *state);

/* Less the mean of the figures, and without drift. Only for a calibrated model. */
belief model_expect(const model *state, size_t point);
/* That the point runs, and within the limits. */
double model_chance(const model *state, size_t point);
size_t model_runs_of(const model *state, size_t point);
/* The best usable point that has run, or NO_POINT. */
size_t model_leader(const model *state);

#endif
