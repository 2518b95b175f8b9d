/* Where a step lies among ordered values, from single runs of some of them. The method is in
 * docs/internals/method.md. Figures are logs, and values are numbered from 0. */
#ifndef SEARCH_LOCATE_H
#define SEARCH_LOCATE_H

#include "base/memory.h"

typedef struct sighting {
    size_t value;
    double figure;
    bool first; /* the value's first run, which may be cold */
} sighting;

typedef struct evidence {
    const sighting *runs; /* oldest first, and some of both ends */
    size_t run_count;
    const bool *usable; /* for each value */
    size_t last;
    double difference; /* from the first value to the last */
} evidence;

/* The values that have run cut the range into stretches. */
typedef struct stretch {
    size_t low, high;
    double weight; /* the probability that low < the first changed value <= high */
} stretch;

typedef struct location {
    stretch *stretches;
    size_t count;
    stretch middle; /* the one that holds the median weight */
    bool settled;   /* no run could tell more */
    bool gradual;   /* no stretch holds much of the difference */
    size_t next;    /* the value to run next, unless it is settled */
} location;

location locate_step(const evidence *seen);
void location_free(location *where);

/* The median figure of a value, without its first run if there are others. NaN if it has none. */
double locate_level(const evidence *seen, size_t value);
/* The step from one value to another, from where they ran next to each other if they did. */
double locate_step_between(const evidence *seen, size_t low, size_t high);

#endif
