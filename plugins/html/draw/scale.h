/* Scales: from values to positions along an axis, and the axis' ticks. */
#ifndef HTML_SCALE_H
#define HTML_SCALE_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

enum { MOST_TICKS = 12 };

struct range {
    double low, high;
};

#define RANGE_EMPTY ((struct range){INFINITY, -INFINITY})

/* Widens the range to hold `value`, unless that is NaN. */
void range_add(struct range *range, double value);

struct scale {
    struct range ends;
    bool log;
    size_t tick_count;
    struct tick {
        double value;
        const char *label;
    } ticks[MOST_TICKS];
};

/* Round ticks that enclose the range. */
struct scale scale_linear(struct range range);

/* From zero, or logarithmic where that would flatten the small values. */
struct scale scale_for_sizes(struct range range);

/* Logarithmic, and through 1. */
struct scale scale_for_ratios(struct range range);

/* For rounds: ticks at whole numbers. */
struct scale scale_for_counts(struct range range);

/* Ticks at the rising, distinct `values`; logarithmic where that spreads them more evenly. */
struct scale scale_for_settings(const double *values, size_t count);

/* Adds a tick to a horizontal scale, unless its label would touch the last one on a phone. */
void scale_offer_tick(struct scale *scale, double value, const char *label);

/* The same with only the ticks that a horizontal axis has room for. */
struct scale scale_thinned(struct scale scale);

/* A percentage. What lies beyond an end, such as 0 on a logarithmic scale, is at that end. */
double scale_position(const struct scale *scale, double value);

#endif
