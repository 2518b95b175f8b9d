/* The statistics of docs/internals/method.md, as pure functions. Figures are positive, and
 * intervals are in natural logs of the ratio B/A. */
#ifndef JUDGE_STATS_H
#define JUDGE_STATS_H

#include "base/memory.h"

#define ASSUMED_DRIFT 0.03
#define ASSUMED_DRIFT_DF 1000

typedef struct interval {
    double estimate, low, high;
} interval;

/* Of the logs of some figures. */
typedef struct summary {
    double n, mean, variance;
} summary;

typedef enum verdict { VERDICT_INCONCLUSIVE, VERDICT_SAME, VERDICT_FASTER, VERDICT_SLOWER } verdict;
typedef enum gate {
    GATE_PASS,
    GATE_INCONCLUSIVE,
    GATE_FAIL
} gate; /* the worst of its rows counts */

void stats_round_order(uint64_t seed, uint64_t round, size_t *order, size_t count);
/* The t with P(|T| > t) = p. */
double stats_t_critical(double p, double df);
double stats_median(const double *values, size_t n);
/* Of the values themselves, not their logs. */
summary stats_moments(const double *values, size_t n);
summary stats_summary(const double *values, size_t n);
summary stats_summary_of_row(double n, double mean, double stddev);
summary stats_pool(summary a, summary b);
/* The largest relative error of a figure printed in multiples of `step`. */
double stats_rounding(double step, double log_mean);

double stats_hodges_lehmann(const double *differences, size_t n);
double stats_evidence(const double *differences, size_t n, double mu);
/* The fewest rounds that can give a verdict. */
size_t stats_fewest_rounds(double alpha);
/* The rounds from which the signs of the differences alone can give one. */
size_t stats_rounds_for_signs(double alpha);

interval stats_single(const double *values, size_t n, double step, double alpha);
/* Valid after every round, however often it is looked at. */
interval stats_paired(const double *a, const double *b, size_t n, bool both_orders, double step,
                      double alpha);
interval stats_unpaired(summary a, summary b, double step, double alpha, double drift,
                        double drift_df);
interval stats_invert(interval ratio);

verdict stats_verdict(interval ratio, double margin);
gate stats_gate(interval ratio, double margin);
/* The change of the logs from first to last, if there is a clear trend; else 0. */
double stats_trend(const double *values, size_t n);

#endif
