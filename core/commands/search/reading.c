#include "search/reading.h"

#include "judge/stats.h"

#include <math.h>

#define UNAIMED_COVERAGE 1e-6
#define LIMIT_ALPHA 0.02 /* lower than usual, since it is looked at after every round */
enum { FEWEST_LIMIT_RUNS = 3 };

static double median_of(const measurements *metric)
{
    AUTO_FREE double *values = measurements_values(metric);
    return stats_median(values, metric->count);
}

/* The log, continued below 0 so that an aim such as a log-likelihood keeps its order. */
static double level_of(double value)
{
    double size = log(fmax(SMALLEST_FIGURE, fabs(value)));
    return value < 0 ? 2 * log(SMALLEST_FIGURE) - size : size;
}

/* NULL for a series that does not decide. Where none that decides has the metric, all do. */
static const measurements *deciding(const series_set *figures, const series *one,
                                    const bench_case *planned, const char *metric)
{
    if (!series_matches(one->labels, planned->labels))
        EACH_OF (const series, other, figures->items, figures->count)
            if (series_matches(other->labels, planned->labels) && series_metric(other, metric))
                return NULL;
    return series_metric(one, metric);
}

reading reading_of(const series_set *figures, const bench_case *planned, const char *metric)
{
    AUTO_JSON json_t *tests = json_object();
    double sum = 0, sign = 1;
    bool aimed = false;
    EACH_OF (const series, one, figures->items, figures->count) {
        const measurements *own = deciding(figures, one, planned, metric);
        if (!own)
            continue;
        sum += level_of(median_of(own));
        sign = measurements_lower_is_better(own) ? -1 : 1;
        aimed = series_matches(one->labels, planned->labels);
        value_set_text(tests, identifier_of_value(one->labels).hex, own->unit);
    }
    double count = (double)json_object_size(tests), mean = count ? sum / count : NAN;
    return (reading){sign * mean, exp(mean) < 2 * SMALLEST_FIGURE ? 0 : exp(mean),
                     count * (aimed ? 1 : UNAIMED_COVERAGE), identifier_of_value(tests)};
}

series_set reading_figures_of(const run *ran)
{
    return series_collect(&(run_list){(run *)ran, ran && ran->status == BFW_OK}, NULL);
}

static bool is_clear_of_bound(const measurements *metric, const limit *rule)
{
    if (rule->exact || metric->count < FEWEST_LIMIT_RUNS)
        return rule->exact;
    AUTO_FREE double *values = measurements_values(metric);
    summary all = stats_moments(values, metric->count);
    double half = stats_t_critical(LIMIT_ALPHA, all.n - 1) * sqrt(all.variance / all.n);
    bool holds = limit_holds(rule, median_of(metric));
    return limit_holds(rule, all.mean - half) == holds &&
           limit_holds(rule, all.mean + half) == holds;
}

/* One sure miss settles it. Else all must be sure. */
static compliance worse_of(compliance a, compliance b)
{
    bool missed = (a.excess > 0 && a.sure) || (b.excess > 0 && b.sure);
    return (compliance){fmax(a.excess, b.excess), missed || (a.sure && b.sure)};
}

static compliance check_limit(const series_set *figures, const bench_case *planned,
                              const limit *rule, double *worst)
{
    compliance all = {-1, true};
    *worst = NAN;
    EACH_OF (const series, one, figures->items, figures->count) {
        const measurements *own = deciding(figures, one, planned, rule->metric);
        if (!own)
            continue;
        double median = median_of(own);
        *worst = rule->at_most ? fmax(*worst, median) : fmin(*worst, median);
        all = worse_of(all, (compliance){limit_excess(rule, median), is_clear_of_bound(own, rule)});
    }
    return isnan(*worst) ? (compliance){1, true} : all;
}

compliance reading_compliance(const series_set *figures, const case_state *state, const goal *aim,
                              json_t *misses)
{
    compliance all = {-1, true};
    double excesses[MOST_LIMITS] = {0};
    EACH_OF (const limit, rule, aim->limits, aim->limit_count) {
        double value = value_get_number(value_get(state->details, "exact"), rule->metric, NAN);
        compliance own = {-1, false};
        if (figures->count)
            own = check_limit(figures, state->planned, rule, &value);
        else if (rule->exact && !isnan(value))
            own = (compliance){limit_excess(rule, value), true};
        if (own.excess > 0 && misses)
            value_push(misses,
                       json_pack("{s:o, s:o, s:o}", "metric", value_text(rule->metric), "limit",
                                 value_text(rule->text), "value", value_number(value)));
        all = worse_of(all, own);
        excesses[rule - aim->limits] = isnan(value) ? NAN : own.excess;
    }
    memcpy(all.excesses, excesses, sizeof excesses);
    return all;
}

bool reading_dropped_out(player who, int64_t round)
{
    const run_list *runs = &who.take->runs;
    const run *last = runs->count ? &runs->items[runs->count - 1] : NULL;
    return who.state->status != BFW_OK || (last && last->decisive && last->round <= round);
}
