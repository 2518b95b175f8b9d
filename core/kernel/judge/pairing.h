/* Comparisons of two cases over the rounds that they shared. */
#ifndef ANALYSIS_PAIRING_H
#define ANALYSIS_PAIRING_H

#include "judge/series.h"
#include "judge/stats.h"

typedef struct comparison {
    size_t baseline, variant; /* the caller's numbers for the two cases */
    const json_t *labels;
    const char *metric;
    double *a, *b, step; /* each round's figures */
    size_t rounds;
    bool lower_is_better, both_orders, deciding, paired, gated;
    interval speedup;
    verdict verdict;
    double alpha, margin;
} comparison;

typedef struct comparison_list {
    comparison *items;
    size_t count;
} comparison_list;

/* Adds one comparison for each series with a round in which both cases ran well. `deciding`
 * is as for series_decides(). */
void pairing_add(comparison_list *list, size_t baseline, const series_set *of_baseline,
                 size_t variant, const series_set *of_variant, const char *metric,
                 const json_t *deciding);
void pairing_judge(comparison *pair, double alpha, double margin);
size_t pairing_count_deciding(const comparison_list *list);
/* The log of a round's speedup. */
double pairing_difference(const comparison *pair, size_t round);
void comparison_list_free(comparison_list *list);
#define AUTO_COMPARISONS CLEANUP(comparison_list_free)

const char *verdict_name(verdict value);

#endif
