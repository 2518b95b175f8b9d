/* Which of some points no other beats on all aims. Figures are logs, and higher is better. */
#ifndef SEARCH_FRONT_H
#define SEARCH_FRONT_H

#include "base/memory.h"

typedef struct front_table {
    const double *figures; /* point by point, one for each aim */
    size_t count, aims;
    const bool *exact; /* for each aim */
    double margin;     /* a noisy figure that is behind by less is as good */
} front_table;

/* Negative for a point that no other beats. Else the most by which one that does is ahead in a
 * noisy aim, which is 0 if all are exact. Of equal points, the first beats the others. */
double front_deficit(const front_table *table, size_t point);

#endif
