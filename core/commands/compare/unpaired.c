#include "compare/unpaired.h"

#include "store/sittings.h"

#include <math.h>

enum { FEWEST_SITTINGS = 5, FEWEST_PROCESSES = 4 };

static void add_logs(json_t *by_sitting, const observation *baseline, const json_t *take,
                     const char *metric)
{
    CLEANUP(run_list_free)
    run_list runs = store_runs_of_take(baseline->db, value_get_text(take, "id"), NULL, false);
    AUTO_SERIES series_set figures = series_collect(&runs, metric);
    const measurements *found = series_metric(series_find(&figures, baseline->labels), metric);
    for (size_t i = 0; found && i < found->count; i++)
        if (found->points[i].value > 0)
            value_push(value_list_at(by_sitting, found->points[i].origin->sitting.hex),
                       json_real(log(found->points[i].value)));
}

drift unpaired_drift(const observation *baseline, const observation *variant, const char *metric)
{
    AUTO_JSON json_t *by_sitting = json_object();
    AUTO_JSON json_t *takes =
        observation_is_own(baseline)
            ? store_takes_of_case(baseline->db, value_get_text(baseline->take, "portable_key"),
                                  "run", NULL)
            : NULL;
    EACH_ITEM (take, takes) {
        bool unchanged = true;
        for (const char *const *key = (const char *[]){"key", "machine", "fingerprint", NULL}; *key;
             key++)
            unchanged &= json_equal(value_get(take, *key), value_get(baseline->take, *key));
        if (unchanged)
            add_logs(by_sitting, baseline, take, metric);
    }
    json_object_del(by_sitting, baseline->run.sitting.hex);
    json_object_del(by_sitting, variant->run.sitting.hex);
    size_t count = 0;
    AUTO_FREE double *means = NEW(double, json_object_size(by_sitting));
    EACH_MEMBER (sitting, logs, by_sitting) {
        EACH_ITEM (one, logs)
            means[count] += json_real_value(one) / (double)json_array_size(logs);
        count++;
    }
    if (count < FEWEST_SITTINGS)
        return (drift){ASSUMED_DRIFT, ASSUMED_DRIFT_DF, 0};
    return (drift){sqrt(stats_moments(means, count).variance), (double)count - 1, count};
}

static summary summarise_repetitions(const point *one)
{
    const json_t *samples = value_get(one->figure, "samples");
    AUTO_FREE double *values = NEW(double, json_array_size(samples));
    bool positive = json_array_size(samples) > 1;
    EACH_ITEM (sample, samples)
        positive &= (values[sample_index] = json_number_value(sample)) > 0;
    if (positive)
        return stats_summary(values, json_array_size(samples));
    double n = fmax(1, value_get_number(one->figure, "n", 1));
    return stats_summary_of_row(n, one->value,
                                n > 1 ? value_get_number(one->figure, "stddev", 0) : 0);
}

/* A process is one observation. Too few of them say nothing of the spread, so their repetitions
 * stand in; what those miss is what the drift allows for. */
static summary summarise(const measurements *metric)
{
    summary pooled = {0};
    for (const point *one = metric->points; one < metric->points + metric->count; one++)
        if (one->value > 0)
            pooled = stats_pool(pooled, metric->count < FEWEST_PROCESSES
                                            ? summarise_repetitions(one)
                                            : (summary){1, log(one->value), 0});
    return pooled;
}

void unpaired_judge(comparison *pair, const measurements *a, const measurements *b, drift between,
                    double alpha, double margin)
{
    summary of_a = summarise(a), of_b = summarise(b);
    interval ratio =
        stats_unpaired(of_a, of_b, fmax(a->step, b->step), alpha, between.deviation, between.df);
    if (of_a.n == 0 || of_b.n == 0)
        ratio.estimate = NAN;
    pair->speedup = measurements_lower_is_better(a) ? stats_invert(ratio) : ratio;
    pair->verdict = stats_verdict(pair->speedup, margin);
    pair->alpha = alpha;
    pair->margin = margin;
}
