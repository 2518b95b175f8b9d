/* Comparisons of two cases over the rounds that they shared. */
#ifndef JUDGE_PAIRING_H
#define JUDGE_PAIRING_H

#include "judge/ab.h"
#include "judge/series.h"

typedef enum quality {
    QUALITY_NONE,
    QUALITY_INCONCLUSIVE,
    QUALITY_SAME,
    QUALITY_CLOSER,
    QUALITY_FURTHER
} quality;

typedef struct comparison {
    size_t baseline, variant; /* the caller's numbers for the two cases */
    const json_t *labels;
    const char *metric;
    bool deciding, paired;
    const series *series_a, *series_b;
    const measurements *a, *b;
    round_pair *pairs;
    point **points; /* those of a and of b, in turn, for each pair */
    size_t pair_count;

    /* From judge_group(). */
    size_t rounds; /* those that count */
    interval speedup;
    verdict verdict;
    quality quality;
    bool cold, carry_over; /* as in ab_result */
    bool lacks_zeros;      /* some figures give no ratio, so the interval is open on their side */
    bool gated, too_early; /* the second: a gate that would pass has not had enough rounds */
    gate gate;
    double alpha, margin;
} comparison;

typedef struct comparison_list {
    comparison *items;
    size_t count;
} comparison_list;

#define EACH_COMPARISON(name, list) EACH_OF (comparison, name, (list).items, (list).count)

/* Adds one comparison for each series with a round in which both cases ran well. `deciding`
 * is as for series_decides(). They borrow from the two sets. */
void pairing_add(comparison_list *list, size_t baseline, const series_set *of_baseline,
                 size_t variant, const series_set *of_variant, const char *metric,
                 const json_t *deciding);
size_t pairing_count_deciding(const comparison_list *list);
/* The log of a pair's speedup. */
double pairing_difference(const comparison *pair, size_t index);
/* The median of a side, 0 for the baseline or 1, over the rounds that count. */
double pairing_median(const comparison *pair, int side);
bool pairing_counts(const comparison *pair, size_t index);
bool pairing_is_exact(const comparison *pair);
double pairing_step(const comparison *pair);
void comparison_list_free(comparison_list *list);
#define AUTO_COMPARISONS CLEANUP(comparison_list_free)

const char *verdict_name(verdict value);
/* NULL for QUALITY_NONE. */
const char *quality_name(quality value);

#endif
