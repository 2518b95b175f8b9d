/* The next point of a search with limits and several aims: it asks the model the right question. */
#ifndef SEARCH_STEERING_H
#define SEARCH_STEERING_H

#include "search/model.h"

enum { MOST_AIMS = 8, MOST_LIMITS = 8 };

/* One run, or one case that could not run. Figures are logs; higher is better, and NaN is none. */
typedef struct sample {
    size_t point;
    double figure, aims[MOST_AIMS];
    double coverage; /* how many of the tests gave the figure; less than the most is a failure */
    bool failed;
    double excess, excesses[MOST_LIMITS]; /* as limit_excess(): the largest, and each or NaN */
    bool sure;                            /* of the sign of `excess` */
} sample;

typedef struct steering {
    model main, bounds[MOST_LIMITS]; /* of the figure, and of the room that each limit leaves */
    size_t limit_count, aim_count, first;
    uint64_t seed;
    sample *samples;
    size_t count;
    double fullest;
} steering;

/* It starts with the point `first`. The state must stay where it is. */
void steering_open(steering *out, const space *points, size_t limit_count, size_t aim_count,
                   size_t first, uint64_t seed);
void steering_record(steering *state, sample next);
/* NO_POINT once no point is left to try. */
size_t steering_next(const steering *state);
void steering_free(steering *state);

#endif
