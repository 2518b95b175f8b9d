#include "judge/gate.h"

/* A timeout is forgiven once the limit has been raised. */
static bool has_crashed(const gate_side *side)
{
    EACH_RUN (one, *side->runs) {
        bool forgiven = one->status == BFW_TIMEOUT &&
                        side->runs->items[side->runs->count - 1].limit_s != one->limit_s;
        if (one->status != BFW_OK && one->status != BFW_SKIPPED && !one->excluded && !forgiven)
            return true;
    }
    return false;
}

static bool misses_in_some_runs(const gate_side *side, const char *metric, const json_t *labels)
{
    size_t good_runs = 0;
    EACH_RUN (one, *side->runs)
        good_runs += series_counts(one) && one->status == BFW_OK;
    EACH_OF (const series, one, side->figures->items, side->figures->count) {
        const measurements *found = series_metric(one, metric);
        if (found && found->count < good_runs && series_decides(side->figures, one, labels))
            return true;
    }
    return false;
}

bool gate_lacks_a_series(const series_set *baseline, const series_set *variant, const char *metric,
                         const json_t *labels)
{
    EACH_OF (const series, one, baseline->items, baseline->count)
        if (series_metric(one, metric) && series_decides(baseline, one, labels) &&
            !series_metric(series_find(variant, one->labels), metric))
            return true;
    return false;
}

/* The machine is too small for it, or a rule left it out: no fault of the change that is gated. */
static bool cannot_run_here(const gate_side *side)
{
    return side->status == BFW_SKIPPED || side->status == BFW_OOM;
}

gate_finding gate_check_alone(const gate_side *only)
{
    if (cannot_run_here(only) || (only->status == BFW_OK && only->finished && !has_crashed(only)))
        return (gate_finding){GATE_PASS};
    bool waits = only->status == BFW_PENDING || (only->status == BFW_OK && !only->finished);
    return (gate_finding){GATE_INCONCLUSIVE, waits ? "has runs to come" : "did not run well"};
}

gate_finding gate_check_sides(const gate_side *baseline, const gate_side *variant,
                              const char *metric, const json_t *labels, bool compared)
{
    if (cannot_run_here(baseline) && !compared) {
        gate_finding alone = gate_check_alone(variant);
        if (!alone.cause && variant->status == BFW_OK)
            alone.cause = "is left unchecked, since its baseline did not run";
        return alone;
    }
    bool baseline_erratic = has_crashed(baseline) || misses_in_some_runs(baseline, metric, labels);
    bool variant_erratic = has_crashed(variant) || misses_in_some_runs(variant, metric, labels);
    if (variant->status == BFW_PENDING)
        return (gate_finding){GATE_INCONCLUSIVE, "has runs to come"};
    /* A variant that cannot do what its baseline did is a regression, however fast the rest is. */
    if (baseline->status == BFW_OK &&
        (variant->status != BFW_OK || (variant_erratic && !baseline_erratic) ||
         gate_lacks_a_series(baseline->figures, variant->figures, metric, labels)))
        return (gate_finding){GATE_FAIL, "did not run as well as its baseline did"};
    if (baseline->status != BFW_OK || baseline_erratic)
        return (gate_finding){GATE_INCONCLUSIVE, "has a baseline that did not always run well"};
    if (!variant->finished)
        return (gate_finding){GATE_INCONCLUSIVE, "has runs to come"};
    if (!series_has_metric(baseline->figures, metric))
        return (gate_finding){GATE_INCONCLUSIVE, "has no figure of the compared metric"};
    return compared ? (gate_finding){GATE_PASS}
                    : (gate_finding){GATE_INCONCLUSIVE, "shares no round with its baseline"};
}

char *gate_unseen_label(const json_t *wanted, const json_t *seen)
{
    EACH_MEMBER (name, value, wanted) {
        AUTO_JSON json_t *choices = value_as_list(value);
        EACH_ITEM (choice, choices) {
            AUTO_JSON json_t *narrowed = value_copy_map(wanted);
            value_set(narrowed, name, value_share(choice));
            bool found = false;
            EACH_ITEM (labels, seen)
                found = found || series_matches(labels, narrowed);
            if (!found)
                return value_show_pairs(narrowed);
        }
    }
    return NULL;
}
