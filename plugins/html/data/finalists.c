#include "html/data/finalists.h"

/* By the index of their case. A winner without rivals has no fresh runs, and is not here. */
static const bfw_value *index_finalists(const bfw_value *report)
{
    bfw_value *finalists = host->new_map();
    EACH_ITEM (best, host->get(report, "best"))
        EACH_ITEM (finalist, host->get(best, "finalists"))
            if (host->count(host->get(finalist, "series")) > 0)
                host->put(finalists, shown_at(finalist, "case"), finalist);
    return finalists;
}

static bfw_value *traits_of(const bfw_value *source, const char *metric)
{
    static const char *const keys[] = {"unit", "better", "distance", "peak"};
    bfw_value *traits = host->new_map();
    EACH_ITEM (series, host->get(source, "series")) {
        const bfw_value *figures = host->get(host->get(series, "metrics"), metric);
        for (size_t i = 0; figures && i < LENGTH(keys); i++)
            host->put(traits, keys[i], host->get(figures, keys[i]));
    }
    return traits;
}

static const bfw_value *fresh_series(const bfw_value *source, const bfw_value *finalist)
{
    bfw_value *all = host->new_list();
    EACH_ITEM (fresh, host->get(finalist, "series")) {
        bfw_value *series = map_copy(host, fresh), *metrics = host->new_map();
        const bfw_value *medians = host->get(fresh, "medians");
        EACH_MEMBER (metric, medians) {
            bfw_value *figures = traits_of(source, metric);
            host->put(figures, "median", host->get(medians, metric));
            host->put(figures, "n", host->get(finalist, "runs"));
            host->put(metrics, metric, figures);
        }
        host->put(series, "metrics", metrics);
        host->push(all, series);
    }
    return all;
}

static const bfw_value *part_of(const bfw_value *report, bool confirmed)
{
    const bfw_value *finalists = index_finalists(report);
    bfw_value *cases = host->new_list();
    EACH_ITEM (source, host->get(report, "cases")) {
        const bfw_value *finalist = host->get(finalists, host->format("%zu", source_index));
        bfw_value *copy = map_copy(host, source);
        if (confirmed || finalist)
            host->put(copy, "series", fresh_series(source, confirmed ? finalist : NULL));
        host->push(cases, copy);
    }
    return cases;
}

const bfw_value *finalists_cases(const bfw_value *report)
{
    return part_of(report, true);
}

const bfw_value *finalists_others(const bfw_value *report)
{
    return part_of(report, false);
}
