/* The next point of a search with limits and several aims: it asks the model the right question. */
#ifndef SEARCH_STEERING_H
#define SEARCH_STEERING_H

#include "search/model.h"

enum { MOST_AIMS = 8 };

/* One run, or one case that could not run. Figures are logs; higher is better, and NaN is none. */
typedef struct sample {
    size_t point;
    double figure, aims[MOST_AIMS];
    double coverage; /* how many of the tests gave the figure; less than the most is a failure */
    double excess;   /* the largest over the limits, as limit_excess(); NaN after a failure */
    bool final;      /* the point is out, whatever other runs say */
} sample;

typedef struct steering {
    model main; /* of the figure */
    size_t aim_count, first;
    uint64_t seed;
    sample *samples;
    size_t count;
    double fullest;
} steering;

void steering_record(steering *state, sample next);
/* NO_POINT once no point is left to try. */
size_t steering_next(const steering *state);
void steering_free(steering *state);

#endif
