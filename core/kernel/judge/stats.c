#include "judge/stats.h"

#include <math.h>

static uint64_t splitmix64(uint64_t *state)
{
    uint64_t z = *state += 0x9E3779B97F4A7C15U;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27) * 0x94D049BB133111EBU;
    return z ^ z >> 31;
}

void stats_round_order(uint64_t seed, uint64_t round, size_t *order, size_t count)
{
    uint64_t mixed = splitmix64(&seed) ^ round, state = splitmix64(&mixed);
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    for (size_t size = count; size > 1; size--) {
        size_t chosen = splitmix64(&state) % size, last = order[size - 1];
        order[size - 1] = order[chosen];
        order[chosen] = last;
    }
}

/* The regularised incomplete beta function, by its continued fraction. */
static double incomplete_beta(double a, double b, double x)
{
    if (x <= 0 || x >= 1)
        return x >= 1;
    if (x > (a + 1) / (a + b + 2))
        return 1 - incomplete_beta(b, a, 1 - x);
    double f = 1;
    for (int term = (int)fmin(200, 16 + 5 * sqrt(a + b)); term >= 0; term--) {
        double m = term;
        f = 1 - (a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1)) / f;
        if (term)
            f = 1 + m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m)) / f;
    }
    return exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log1p(-x)) / (a * f);
}

/* The log of the chance that |t| exceeds exp(u), less that of p. */
static double log_excess(double p, double df, double u)
{
    return log(incomplete_beta(df / 2, 0.5, df / (df + exp(2 * u))) / p);
}

/* Halves the range until the curve is nearly straight there, and then follows its secants. */
static double solve_log_t(double p, double df)
{
    double low = -10, high = 40;
    for (int step = 0; step < 10; step++) {
        double middle = (low + high) / 2;
        *(log_excess(p, df, middle) > 0 ? &low : &high) = middle;
    }
    double older = low, newer = high, at_older = log_excess(p, df, low);
    for (int step = 0; step < 8 && fabs(newer - older) > 1e-12; step++) {
        double at_newer = log_excess(p, df, newer);
        double next = newer - at_newer * (newer - older) / (at_newer - at_older);
        if (!(next >= low && next <= high))
            break;
        older = newer;
        at_older = at_newer;
        newer = next;
    }
    return newer;
}

double stats_t_critical(double p, double df)
{
    /* A report asks the same for each of its series, mostly of whole degrees of freedom. */
    static struct answer {
        double p, df, t;
    } answers[64];
    struct answer *last =
        &answers[df == floor(df) && df < 1e9 ? 1 + (size_t)df % (LENGTH(answers) - 1) : 0];
    if (last->p == p && last->df == df)
        return last->t;
    *last = (struct answer){p, df, exp(solve_log_t(p, df))};
    return last->t;
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double *sorted_copy(const double *values, size_t n)
{
    double *sorted = NEW(double, n);
    if (n)
        memcpy(sorted, values, n * sizeof *sorted);
    qsort(sorted, n, sizeof *sorted, ascending);
    return sorted;
}

double stats_median(const double *values, size_t n)
{
    AUTO_FREE double *sorted = sorted_copy(values, n);
    return !n ? NAN : n % 2 ? sorted[n / 2] : sorted[n / 2 - 1] / 2 + sorted[n / 2] / 2;
}

summary stats_moments(const double *values, size_t n)
{
    summary result = {(double)n, n ? values[0] : NAN, 0};
    double offset = 0; /* from the first value, so that equal values give exactly that value */
    for (size_t i = 0; i < n; i++)
        offset += values[i] - values[0];
    result.mean += offset / result.n;
    for (size_t i = 0; i < n && n > 1; i++)
        result.variance += pow(values[i] - result.mean, 2) / (result.n - 1);
    return result;
}

summary stats_summary(const double *values, size_t n)
{
    AUTO_FREE double *logs = NEW(double, n);
    for (size_t i = 0; i < n; i++)
        logs[i] = log(values[i]);
    return stats_moments(logs, n);
}

summary stats_summary_of_row(double n, double mean, double stddev)
{
    double variance = log1p(pow(stddev / mean, 2));
    return (summary){n, log(mean) - variance / 2, variance};
}

summary stats_pool(summary a, summary b)
{
    if (a.n == 0)
        return b;
    double n = a.n + b.n, gap = b.mean - a.mean;
    double squares = (a.n - 1) * a.variance + (b.n - 1) * b.variance + gap * gap * a.n * b.n / n;
    return (summary){n, a.mean + gap * b.n / n, squares / (n - 1)};
}

double stats_rounding(double step, double log_mean)
{
    return step / 2 / exp(log_mean);
}

static double welch_half_width(double p, summary a, summary b)
{
    double u = a.variance / a.n, v = b.variance / b.n;
    if (u + v < 1e-24)
        return 0;
    return stats_t_critical(p, pow(u + v, 2) / (u * u / (a.n - 1) + v * v / (b.n - 1))) *
           sqrt(u + v);
}

/* The k-th smallest of the n(n+1)/2 pairwise means, from 1, without listing them. */
static double pairwise_mean(const double *sorted, size_t n, size_t k)
{
    double low = nextafter(sorted[0], -INFINITY), high = sorted[n - 1];
    for (int step = 0; step < 80; step++) {
        double middle = (low + high) / 2;
        size_t at_most = 0;
        for (size_t i = 0, end = n; i < end; i++) {
            while (end > i && (sorted[i] + sorted[end - 1]) / 2 > middle)
                end--;
            at_most += end - i;
        }
        *(at_most >= k ? &high : &low) = middle;
    }
    return fabs(high) < 1e-18 ? 0 : high;
}

double stats_hodges_lehmann(const double *differences, size_t n)
{
    AUTO_FREE double *sorted = sorted_copy(differences, n);
    size_t means = n * (n + 1) / 2;
    return (pairwise_mean(sorted, n, (means + 1) / 2) + pairwise_mean(sorted, n, means / 2 + 1)) /
           2;
}

typedef struct numbered {
    double value;
    size_t round;
} numbered;

static numbered *sort_numbered(const double *values, size_t n)
{
    numbered *sorted = NEW(numbered, n);
    for (size_t i = 0; i < n; i++)
        sorted[i] = (numbered){values[i], i};
    qsort(sorted, n, sizeof *sorted, ascending);
    return sorted;
}

/* Ranks each round by |d - mu|, from 1 with ties equal, by merging inwards from both ends. */
static void rank_distances(const numbered *sorted, size_t n, double mu, size_t *ranks)
{
    double previous = NAN;
    for (size_t left = 0, right = n, rank = n + 1; left < right;) {
        bool from_left = fabs(sorted[left].value - mu) >= fabs(sorted[right - 1].value - mu);
        const numbered *next = from_left ? &sorted[left++] : &sorted[--right];
        rank -= fabs(next->value - mu) != previous;
        previous = fabs(next->value - mu);
        ranks[next->round] = rank;
    }
}

static double evidence(const double *differences, const numbered *sorted, size_t n, double mu)
{
    AUTO_FREE size_t *ranks = NEW(size_t, n), *counts = NEW(size_t, n + 1); /* a Fenwick tree */
    rank_distances(sorted, n, mu, ranks);
    double wealth[] = {1, 1, 1};
    for (size_t i = 0; i < n; i++) {
        size_t at_most = 0;
        for (size_t node = ranks[i]; node <= n; node += node & -node)
            counts[node]++;
        for (size_t node = ranks[i]; node; node -= node & -node)
            at_most += counts[node];
        double round = (double)(i + 1), share = (double)at_most / round;
        double sign = (differences[i] > mu) - (differences[i] < mu);
        double stakes[] = {share * fmin(0.7, 4 / sqrt(round)), fmin(0.8, 1.5 * share), 0.95};
        for (size_t bet = 0; bet < LENGTH(wealth); bet++)
            wealth[bet] = fmin(1e300, wealth[bet] * (1 + sign * stakes[bet]));
    }
    return (wealth[0] + wealth[1] + wealth[2]) / 3;
}

double stats_evidence(const double *differences, size_t n, double mu)
{
    AUTO_FREE numbered *sorted = sort_numbered(differences, n);
    return evidence(differences, sorted, n, mu);
}

static double rank_lower_bound(const double *differences, size_t n, double threshold)
{
    AUTO_FREE numbered *sorted = sort_numbered(differences, n);
    double low = sorted[0].value - 1, high = sorted[n - 1].value + 1;
    if (evidence(differences, sorted, n, low) < threshold)
        return -INFINITY;
    for (int step = 0; step < 50; step++) {
        double middle = (low + high) / 2;
        *(evidence(differences, sorted, n, middle) >= threshold ? &low : &high) = middle;
    }
    return low;
}

size_t stats_fewest_rounds(double alpha)
{
    return (size_t)ceil(log(10 / alpha) / log(4));
}

size_t stats_rounds_for_signs(double alpha)
{
    return (size_t)ceil(log(7.5 / alpha) / log(1.95));
}

interval stats_single(const double *values, size_t n, double step, double alpha)
{
    summary logs = stats_summary(values, n);
    double half = n < 2 ? INFINITY
                        : fmax(stats_t_critical(alpha, logs.n - 1) * sqrt(logs.variance / logs.n),
                               stats_rounding(step, logs.mean));
    return (interval){logs.mean, logs.mean - half, logs.mean + half};
}

interval stats_paired(const double *a, const double *b, size_t n, bool both_orders, double step,
                      double alpha)
{
    AUTO_FREE double *gains = NEW(double, n), *losses = NEW(double, n);
    for (size_t i = 0; i < n; i++) {
        gains[i] = log(b[i] / a[i]);
        losses[i] = -gains[i];
    }
    double threshold = 2.5 / alpha;
    interval ratio = {stats_hodges_lehmann(gains, n), rank_lower_bound(gains, n, threshold),
                      -rank_lower_bound(losses, n, threshold)};
    summary of_a = stats_summary(a, n), of_b = stats_summary(b, n);
    size_t first = stats_fewest_rounds(alpha), last = stats_rounds_for_signs(alpha);
    if (first <= n && n < last && both_orders) {
        double half = welch_half_width(0.2 * alpha / (double)(last - first), of_a, of_b);
        ratio.low = fmax(ratio.low, of_b.mean - of_a.mean - half);
        ratio.high = fmin(ratio.high, of_b.mean - of_a.mean + half);
    }
    double floor = fmax(1e-9, stats_rounding(step, of_a.mean) + stats_rounding(step, of_b.mean));
    return (interval){ratio.estimate, fmin(ratio.low, ratio.estimate - floor),
                      fmax(ratio.high, ratio.estimate + floor)};
}

interval stats_unpaired(summary a, summary b, double step, double alpha, double drift,
                        double drift_df)
{
    double estimate = b.mean - a.mean, half = INFINITY;
    if (a.n > 1 && b.n > 1)
        half = fmax(hypot(welch_half_width(alpha, a, b),
                          M_SQRT2 * stats_t_critical(alpha, drift_df) * drift),
                    stats_rounding(step, a.mean) + stats_rounding(step, b.mean));
    return (interval){estimate, estimate - half, estimate + half};
}

interval stats_invert(interval ratio)
{
    return (interval){-ratio.estimate, -ratio.high, -ratio.low};
}

verdict stats_verdict(interval ratio, double margin)
{
    if (-log1p(margin) < ratio.low && ratio.high < log1p(margin))
        return VERDICT_SAME;
    return ratio.low > 0 ? VERDICT_FASTER : ratio.high < 0 ? VERDICT_SLOWER : VERDICT_INCONCLUSIVE;
}

gate stats_gate(interval ratio, double margin)
{
    if (ratio.high < 0 && ratio.estimate < -log1p(margin))
        return GATE_FAIL;
    return ratio.low > -log1p(margin) ? GATE_PASS : GATE_INCONCLUSIVE;
}

double stats_trend(const double *values, size_t n)
{
    if (n < 4)
        return 0;
    summary logs = stats_summary(values, n);
    double centre = (logs.n - 1) / 2, spread = logs.n * (logs.n * logs.n - 1) / 12, slope = 0;
    for (size_t i = 0; i < n; i++)
        slope += ((double)i - centre) * (log(values[i]) - logs.mean) / spread;
    double residual = fmax(0, logs.variance * (logs.n - 1) - slope * slope * spread) / (logs.n - 2);
    return fabs(slope) > stats_t_critical(0.002, logs.n - 2) * sqrt(residual / spread)
               ? slope * (logs.n - 1)
               : 0;
}
