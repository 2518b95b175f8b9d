#include "judge/exact.h"

#include <math.h>

#define SAME_DISTANCE 0.1     /* as a share of the baseline's */
#define IS_THE_REFERENCE 1e-4 /* rounding keeps a reference's distance from itself just above 0 */
#define SAME_AS_REFERENCE 0.01

static const figure *newest(const measurements *metric)
{
    return metric->points[metric->count - 1].figure;
}

static interval mean_of(const double *values, size_t n, double alpha)
{
    summary parts = stats_moments(values, n);
    double half =
        n > 1 ? stats_t_critical(alpha, parts.n - 1) * sqrt(parts.variance / parts.n) : INFINITY;
    return (interval){parts.mean, parts.mean - half, parts.mean + half};
}

interval exact_mean(const figure *distance, double alpha)
{
    interval mean = mean_of(distance->samples, distance->samples ? distance->n : 0, alpha);
    return (interval){mean.estimate, fmax(0, mean.low), mean.high};
}

/* The log of b's distance over a's. Parts differ far more than cases do, so they are paired. */
static interval ratio_of_distances(const figure *a, const figure *b, double alpha)
{
    if (!a->samples || !b->samples || a->n != b->n)
        return (interval){log(b->value / a->value), -INFINITY, INFINITY};
    double smallest = fmax(fmax(a->step, b->step), 1e-9);
    AUTO_FREE double *logs = NEW(double, a->n);
    for (size_t i = 0; i < a->n; i++)
        logs[i] = log(fmax(b->samples[i], smallest) / fmax(a->samples[i], smallest));
    return mean_of(logs, a->n, alpha);
}

static quality compare_distances(const figure *a, const figure *b, double alpha)
{
    if (a->value < IS_THE_REFERENCE)
        return b->value <= SAME_AS_REFERENCE ? QUALITY_SAME : QUALITY_FURTHER;
    switch (stats_verdict(stats_invert(ratio_of_distances(a, b, alpha)), SAME_DISTANCE)) {
    case VERDICT_SAME:
        return QUALITY_SAME;
    case VERDICT_FASTER:
        return QUALITY_CLOSER;
    case VERDICT_SLOWER:
        return QUALITY_FURTHER;
    default:
        return QUALITY_INCONCLUSIVE;
    }
}

quality exact_quality(const comparison *pair)
{
    EACH_OF (const measurements, a, pair->series_a->metrics, pair->series_a->metric_count) {
        const measurements *b = series_metric(pair->series_b, a->name);
        if (a->flags & BFW_DISTANCE && a->count && b)
            return compare_distances(newest(a), newest(b), pair->alpha);
    }
    return QUALITY_NONE;
}

static void judge_distance(comparison *pair)
{
    static const verdict verdicts[] = {[QUALITY_SAME] = VERDICT_SAME,
                                       [QUALITY_CLOSER] = VERDICT_FASTER,
                                       [QUALITY_FURTHER] = VERDICT_SLOWER};
    const figure *a = newest(pair->a), *b = newest(pair->b);
    bool has_ratio = a->value >= IS_THE_REFERENCE && b->value >= IS_THE_REFERENCE;
    pair->speedup = has_ratio ? stats_invert(ratio_of_distances(a, b, pair->alpha))
                              : (interval){NAN, -INFINITY, INFINITY};
    pair->verdict = verdicts[compare_distances(a, b, pair->alpha)];
    pair->gate = has_ratio                               ? stats_gate(pair->speedup, pair->margin)
                 : pair->verdict == VERDICT_SLOWER       ? GATE_FAIL
                 : pair->verdict == VERDICT_INCONCLUSIVE ? GATE_INCONCLUSIVE
                                                         : GATE_PASS;
    pair->margin = has_ratio && pair->gated ? pair->margin : SAME_DISTANCE;
}

static bool is_constant(const measurements *metric)
{
    EACH_OF (const point, one, metric->points, metric->count)
        if (one->value != metric->points[0].value)
            return false;
    return true;
}

void exact_judge(comparison *pair)
{
    if (pair->a->flags & BFW_DISTANCE) {
        judge_distance(pair);
        return;
    }
    double a = pair->a->points[0].value, b = pair->b->points[0].value;
    /* A zero makes it infinite, which is the right answer to "by more than the margin?" */
    double ratio = a == b ? 0 : log(b / a) * (measurements_lower_is_better(pair->a) ? -1 : 1);
    bool exact = is_constant(pair->a) && is_constant(pair->b);
    pair->speedup =
        exact ? (interval){ratio, ratio, ratio} : (interval){ratio, -INFINITY, INFINITY};
    pair->verdict = exact && a == b ? VERDICT_SAME : stats_verdict(pair->speedup, pair->margin);
    pair->gate = exact && a == b ? GATE_PASS : stats_gate(pair->speedup, pair->margin);
}
