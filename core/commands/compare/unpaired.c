#include "compare/unpaired.h"

#include "store/sittings.h"

#include <math.h>

enum { FEWEST_SITTINGS = 5 };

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
