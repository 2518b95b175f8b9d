/* A bound on a metric, such as `vram_bytes = "<= 22G"`. */
#ifndef SEARCH_LIMIT_H
#define SEARCH_LIMIT_H

#include "base/failure.h"

typedef struct limit {
    const char *metric, *text; /* borrowed */
    double bound;              /* in the metric's unit */
    bool at_most, strict;
    bool exact;         /* the metric is the same on every run */
    bool assumes_bytes; /* the bound is a size, and the metric has no unit */
} limit;

/* `unit` may be NULL. The failure names no place. */
bool limit_read(limit *out, const char *metric, const char *unit, const char *text, failure *why);
/* False for NaN: what was not measured is not vouched for. */
bool limit_holds(const limit *rule, double value);
/* How far outside the bound a value lies, as a share of the larger of the two: from -1 to 1, not
 * positive where the limit holds, and 1 for NaN. */
double limit_excess(const limit *rule, double value);

#endif
