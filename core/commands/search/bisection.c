#include "search/bisection.h"

#include "search/reading.h"

#include <math.h>

#define LISTED_WEIGHT 0.99

bool bisection_can_use(const bisection *state, player value)
{
    const sitting *in = state->in;
    const case_state *own = value.state;
    const run_list *runs = &value.take->runs;
    bool again = in->options.retry || in->options.fresh;
    if (!own->described) {
        const json_t *known = value_get(in->known_outcomes, own->recipe->portable_key.hex);
        return again || !value_get(value_get(known, "state"), "status");
    }
    return case_is_in(own) && (again || !runs->count || !runs->items[runs->count - 1].decisive);
}

bool bisection_was_skipped(const bisection *state, player value)
{
    const case_state *own = value.state;
    const json_t *known = value_get(state->in->known_outcomes, own->recipe->portable_key.hex);
    const run *cause;
    if (!own->described)
        return text_equal(value_get_text(value_get(known, "state"), "status"), "skipped");
    return own->status == BFW_SKIPPED || series_standing(&value.take->runs, &cause) == BFW_SKIPPED;
}

typedef struct stamped {
    int64_t stamp;
    sighting seen;
} stamped;

static int oldest_first(const void *left, const void *right)
{
    const stamped *a = left, *b = right;
    return (a->stamp > b->stamp) - (a->stamp < b->stamp);
}

static void add_runs(const bisection *state, size_t index, stamped **all, size_t *count)
{
    const run_list *runs = &state->values[index].take->runs;
    const char *name = state->values[0].state->planned->metric;
    AUTO_SERIES series_set figures = series_collect(runs, name);
    const measurements *metric = series_metric(series_find(&figures, state->labels), name);
    EACH_OF (const point, one, metric ? metric->points : NULL, metric->count) {
        double level = log(fmax(SMALLEST_FIGURE, one->value)) *
                       (measurements_lower_is_better(metric) ? -1 : 1);
        if (one->origin->status == BFW_OK)
            APPEND(*all, *count,
                   (stamped){one->origin->stamp, {index, level, one->origin == runs->items}});
    }
}

void bisection_weigh(bisection *state)
{
    AUTO_FREE stamped *all = NULL;
    size_t count = 0;
    for (size_t index = 0; index <= state->last; index++) {
        size_t before = count;
        state->usable[index] = bisection_can_use(state, state->values[index]);
        if (state->values[index].take->runs.count && state->usable[index])
            add_runs(state, index, &all, &count);
        /* One that ran well without the series that is followed can tell nothing. */
        const run *cause;
        if (count == before && series_standing(&state->values[index].take->runs, &cause) == BFW_OK)
            state->usable[index] = false;
    }
    free(state->runs);
    state->runs = NEW(sighting, count);
    if (count)
        qsort(all, count, sizeof *all, oldest_first);
    for (size_t i = 0; i < count; i++)
        state->runs[i] = all[i].seen;
    state->seen =
        (evidence){state->runs, count, state->usable, state->last, state->seen.difference};
    location_free(&state->where);
    if (state->usable[0] && state->usable[state->last])
        state->where = locate_step(&state->seen);
}

static json_t *describe_value(const bisection *state, size_t index, double probability)
{
    const plan *whole = state->in->plan;
    player value = state->values[index];
    const json_t *own = value_get(value.state->planned->axes, whole->settings.compare.axis);
    return json_pack("{s:O, s:o, s:I, s:f, s:b}", "value", own, "subject",
                     value_share(value_get(whole->commit_titles, json_string_value(own))), "case",
                     (json_int_t)value.state->index, "probability", probability, "usable",
                     bisection_can_use(state, value));
}

static int likeliest_first(const void *left, const void *right, void *probabilities)
{
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    const double *weights = probabilities;
    return weights[a] != weights[b] ? (weights[a] < weights[b]) - (weights[a] > weights[b])
                                    : (a > b) - (a < b);
}

static void add_suspects(const bisection *state, double *probabilities, json_t *report)
{
    AUTO_FREE size_t *order = NEW(size_t, state->last);
    for (size_t i = 0; i < state->last; i++)
        order[i] = i + 1;
    qsort_r(order, state->last, sizeof *order, likeliest_first, probabilities);
    double held = 0;
    for (size_t i = 0; i < state->last && held < LISTED_WEIGHT; i++) {
        held += probabilities[order[i]];
        json_t *suspect = describe_value(state, order[i], probabilities[order[i]]);
        json_object_del(suspect, "case");
        value_push(value_get(report, "suspects"), suspect);
    }
    const json_t *leader = json_array_get(value_get(report, "suspects"), 0);
    value_set(report, "probability", value_share(value_get(leader, "probability")));
    if (text_equal(state->outcome, "found")) {
        value_set(report, "value", value_share(value_get(leader, "value")));
        value_set(report, "subject", value_share(value_get(leader, "subject")));
    }
}

/* A probe is a run against the good end's median. */
static void add_steps(const bisection *state, json_t *report)
{
    const evidence *seen = &state->seen;
    double good = locate_level(seen, 0);
    EACH_OF (const sighting, one, seen->runs, seen->run_count)
        if (one->value)
            value_push(value_get(report, "probes"),
                       json_pack("{s:I, s:o}", "index", (json_int_t)one->value, "speedup",
                                 value_number(exp(one->figure - good))));
    stretch part = state->where.middle;
    double step =
        state->where.gradual ? seen->difference : locate_step_between(seen, part.low, part.high);
    value_set(report, "speedup", value_number(exp(step)));
    value_set(report, "total_speedup", value_number(exp(seen->difference)));
    value_set(report, "gradual", json_boolean(state->where.gradual));
}

json_t *bisection_finding(const bisection *state, const json_t *axes)
{
    json_t *report =
        json_pack("{s:O, s:s, s:s, s:n, s:n, s:n, s:n, s:n, s:b, s:o, s:o, s:[], s:[], s:[]}",
                  "axes", axes, "axis", state->in->plan->settings.compare.axis, "outcome",
                  state->outcome, "value", "subject", "probability", "speedup", "total_speedup",
                  "gradual", false, "labels", value_copy_map(state->labels), "reason",
                  value_text(state->reason), "suspects", "values", "probes");
    /* The weights assume one step, so they mean nothing where there is none. */
    bool weighed = state->where.count && !state->where.gradual;
    AUTO_FREE double *probabilities = NEW(double, state->last + 1);
    EACH_OF (const stretch, part, state->where.stretches, weighed ? state->where.count : 0)
        for (size_t index = part->low + 1; index <= part->high; index++)
            probabilities[index] = part->weight / (double)(part->high - part->low);
    for (size_t index = 0; index <= state->last; index++)
        value_push(value_get(report, "values"), describe_value(state, index, probabilities[index]));
    if (state->where.count)
        add_steps(state, report);
    if (weighed)
        add_suspects(state, probabilities, report);
    return json_pack("{s:I, s:I, s:i, s:o}", "good", (json_int_t)state->values[0].state->index,
                     "bad", (json_int_t)state->values[state->last].state->index, "method",
                     SITTING_METHOD, "report", report);
}
