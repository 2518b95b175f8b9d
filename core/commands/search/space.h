/* The cases of a search as points: one level of each factor. Any combination may be missing. */
#ifndef SEARCH_SPACE_H
#define SEARCH_SPACE_H

#include "base/memory.h"

enum { NO_LEVEL = -1 }; /* of a case that lacks the factor */
#define NO_POINT SIZE_MAX

typedef struct factor {
    int32_t levels;
    bool ordered;
    double *nearness; /* of two levels, by their distance */
} factor;

typedef struct space {
    factor *factors;
    size_t factor_count, count;
    int32_t *levels; /* point by point */
    size_t *sorted;  /* the points, by their levels */
} space;

/* The caller fills in the levels and which factors are ordered, and then calls space_finish(). */
space space_new(size_t count, size_t factor_count);
void space_finish(space *points);
void space_free(space *points);

int32_t *space_levels(const space *points, size_t point);
/* The point with these levels, or NO_POINT. */
size_t space_find(const space *points, const int32_t *levels);
/* In how many factors two points differ. */
size_t space_distance(const space *points, size_t a, size_t b);
/* 1 for equal points. Each factor in which they differ takes away up to `weight` of the rest. */
double space_similarity(const space *points, size_t a, size_t b, double weight);

#endif
