#include "report/results.h"

#include "base/status.h"
#include "base/units.h"
#include "plan/settings.h"
#include "report/advice.h"
#include "store/sittings.h"

#include <math.h>

enum { LOG_TAIL_BYTES = 4000, MOST_LOGS = 200 };

json_t *results_new(const char *view, const char *title)
{
    json_t *report = json_pack("{s:s, s:[], s:[], s:n, s:[], s:[], s:[], s:[], s:[]}", "format",
                               "bfw-report/1", "conclusions", "notes", "gate", "machines", "cases",
                               "comparisons", "best", "first_bad");
    return json_pack("{s:s, s:o, s:[], s:O, s:O, s:[], s:o, s:[], s:[]}", "view", view, "title",
                     value_text(title), "heading", "conclusions", value_get(report, "conclusions"),
                     "notes", value_get(report, "notes"), "tables", "report", report, "rows",
                     "logs");
}

json_t *results_list(const json_t *results, const char *name)
{
    return value_get(value_get(results, "report"), name);
}

void results_note(json_t *results, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = text_vformat(format, arguments);
    va_end(arguments);
    value_push_once(results_list(results, "notes"), value_text(text));
}

void results_conclude(json_t *results, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = text_vformat(format, arguments);
    va_end(arguments);
    value_push(results_list(results, "conclusions"), value_text(text));
}

static json_t *describe_interval(interval logs)
{
    if (!isfinite(logs.low) && !isfinite(logs.high))
        return json_null();
    return json_pack("[oo]", isfinite(logs.low) ? value_number(exp(logs.low)) : json_null(),
                     value_number(exp(logs.high)));
}

static json_t *describe_within(const json_t *figure)
{
    const json_t *samples = value_get(figure, "samples");
    AUTO_FREE double *values = NEW(double, json_array_size(samples));
    EACH_ITEM (sample, samples)
        values[sample_index] = json_number_value(sample);
    return json_pack("{s:o, s:o, s:o, s:o}", "n", value_share(value_get(figure, "n")), "stddev",
                     value_share(value_get(figure, "stddev")), "median",
                     value_number(stats_median(values, json_array_size(samples))), "samples",
                     value_share(samples));
}

static json_t *describe_metric(const measurements *metric, double alpha)
{
    size_t n = metric->count;
    AUTO_FREE double *values = measurements_values(metric);
    json_t *listed = json_array(), *rounds = json_array();
    double least = NAN, most = NAN;
    for (size_t i = 0; i < n; i++) {
        int64_t round = metric->points[i].origin->round;
        value_push(listed, value_number(values[i]));
        value_push(rounds, json_integer(round ? round : (json_int_t)i + 1));
        least = fmin(least, values[i]);
        most = fmax(most, values[i]);
    }
    summary moments = stats_moments(values, n);
    json_t *described = json_pack(
        "{s:o, s:o, s:o, s:o, s:I, s:o, s:o, s:o, s:o, s:o, s:o}", "unit", value_text(metric->unit),
        "better", value_text(metric->better), "values", listed, "rounds", rounds, "n",
        (json_int_t)n, "median", value_number(stats_median(values, n)), "mean",
        value_number(moments.mean), "stddev", value_number(n > 1 ? sqrt(moments.variance) : NAN),
        "min", value_number(least), "max", value_number(most), "ci",
        least > 0 ? describe_interval(stats_single(values, n, metric->step, alpha)) : json_null());
    if (n && value_get(metric->points[n - 1].figure, "n"))
        value_set(described, "within", describe_within(metric->points[n - 1].figure));
    return described;
}

static json_t *describe_series(const series_set *figures, double alpha)
{
    json_t *all = json_array();
    for (size_t i = 0; i < figures->count; i++) {
        const series *one = &figures->items[i];
        json_t *metrics = json_object();
        for (size_t m = 0; m < one->metric_count; m++)
            value_set(metrics, one->metrics[m].name, describe_metric(&one->metrics[m], alpha));
        value_push(all, json_pack("{s:o, s:o}", "labels", value_copy_map(one->labels), "metrics",
                                  metrics));
    }
    return all;
}

static void add_run(json_t *results, json_t *reported, size_t index, const run *one)
{
    json_t *runs = value_get(reported, "runs");
    json_t *described = json_pack(
        "{s:o, s:I, s:s, s:o, s:o}", "id", value_text(one->id.hex), "round",
        (json_int_t)(one->round ? (size_t)one->round : json_array_size(runs) + 1), "status",
        status_name(one->status), "started", value_text(*one->started ? one->started : NULL),
        "wall_s", value_number(one->wall_s));
    value_push(runs, described);
    if (one->reason)
        value_set_text(described, "reason", one->reason);
    if (json_array_size(one->warnings))
        value_set(described, "warnings", value_share(one->warnings));
    if (one->excluded)
        value_set(described, "excluded", json_true());
    if (*one->started)
        value_set(reported, "measured", value_share(value_get(described, "started")));
    if (one->status == BFW_FAILED && !one->excluded)
        value_set(reported, "failed_runs",
                  json_integer(value_get_integer(reported, "failed_runs") + 1));
    EACH_ITEM (source, series_counts(one) ? one->sources : NULL)
        if (value_get(source, "row"))
            value_push(value_get(results, "rows"),
                       json_pack("{s:I, s:O, s:o, s:O}", "case", (json_int_t)index, "run",
                                 value_get(described, "id"), "tool",
                                 value_share(value_get(source, "tool")), "row",
                                 value_get(source, "row")));
}

static void add_log(json_t *results, store *db, size_t index, const char *run_id)
{
    failure missing;
    bool room = json_array_size(value_get(results, "logs")) < MOST_LOGS;
    AUTO_JSON json_t *row = db && run_id && room ? store_find_run(db, run_id, &missing) : NULL;
    AUTO_FREE char *text = text_format("%s%s", text_or(value_get_text(row, "stdout"), ""),
                                       text_or(value_get_text(row, "stderr"), ""));
    const char *tail = strlen(text) > LOG_TAIL_BYTES ? text + strlen(text) - LOG_TAIL_BYTES : text;
    if (tail > text && strchr(tail, '\n') && strchr(tail, '\n')[1])
        tail = strchr(tail, '\n') + 1;
    if (*text)
        value_push(value_get(results, "logs"),
                   json_pack("{s:I, s:o, s:o}", "case", (json_int_t)index, "run",
                             value_text(run_id), "text", value_text(tail)));
}

static const json_t *add_machine(json_t *results, store *db, const char *id)
{
    json_t *machines = results_list(results, "machines");
    EACH_ITEM (machine, machines)
        if (text_equal(value_get_text(machine, "id"), id))
            return machine;
    json_t *stored = db && id ? store_machine(db, id) : NULL;
    if (stored)
        value_push(machines, stored);
    return stored;
}

/* Imported rows name no metric: their tool's preference decides, or else their first. */
static const char *main_metric(const campaign *in, const entry *member, const series_set *figures)
{
    if (value_get_text(member->definition, "metric") || !figures->count)
        return value_get_text(member->definition, "metric");
    EACH_ITEM (preferred, value_get(value_get(in->settings, "tool"), "metrics"))
        if (series_metric(figures->items, json_string_value(preferred)))
            return json_string_value(preferred);
    return figures->items[0].metrics[0].name;
}

static void copy_members(json_t *to, const json_t *from, const char *const *keys)
{
    for (; *keys; keys++)
        value_set(to, *keys, value_share(value_get(from, *keys)));
}

size_t results_add_case(json_t *results, const campaign *in, const entry *member,
                        const series_set *figures)
{
    const json_t *state = member->state, *definition = member->definition;
    const run *cause;
    const char *status = status_name(series_standing(&member->runs, &cause));
    json_t *reported = json_pack("{s:o}", "name", value_text(in->name));
    copy_members(reported, definition, (const char *[]){"runner", "axes", NULL});
    value_set(reported, "params", value_share_map(value_get(state, "params")));
    copy_members(reported, definition, (const char *[]){"group", "variant", NULL});
    value_set(
        reported, "compared_axis",
        value_share(value_get(definition, "variant") ? value_get(in->settings, "axis") : NULL));
    value_set(reported, "baseline", json_boolean(value_get_flag(definition, "baseline")));
    value_set_text(reported, "metric", main_metric(in, member, figures));
    value_set_text(reported, "status", text_or(value_get_text(state, "status"), status));
    value_set_text(reported, "reason",
                   text_or(value_get_text(state, "reason"), cause ? cause->reason : NULL));
    value_set(reported, "finished", json_boolean(value_get_flag(state, "finished")));
    copy_members(reported, state,
                 (const char *[]){"stale", "command", "fingerprint", "machine", "measured", NULL});
    value_set(reported, "details", value_copy_map(value_get(state, "details")));
    value_set(reported, "host",
              value_share(value_get(add_machine(results, in->db, value_get_text(state, "machine")),
                                    "host")));
    value_set(reported, "failed_runs", json_integer(0));
    json_array_extend(value_list_at(reported, "warnings"), value_get(state, "warnings"));
    value_list_at(reported, "runs");
    value_set(reported, "series",
              describe_series(figures, value_get_number(in->settings, "alpha", DEFAULT_ALPHA)));

    size_t index = json_array_size(results_list(results, "cases"));
    value_push(results_list(results, "cases"), reported);
    const run *wrong = cause;
    for (size_t i = 0; i < member->runs.count; i++) {
        const run *one = &member->runs.items[i];
        if (one->role == ROLE_MEASURED)
            add_run(results, reported, index, one);
        wrong = !cause && one->status != BFW_OK ? one : wrong;
    }
    if (!text_equal(value_get_text(reported, "status"), "skipped"))
        add_log(results, in->db, index,
                text_or(value_get_text(state, "log"), wrong ? wrong->id.hex : NULL));
    return index;
}

json_t *results_add_comparison(json_t *results, const comparison *pair,
                               const json_t *campaign_settings)
{
    const json_t *cases = results_list(results, "cases");
    const json_t *baseline = json_array_get(cases, pair->baseline),
                 *variant = json_array_get(cases, pair->variant);
    json_t *axes = json_object();
    EACH_MEMBER (axis, value, value_get(baseline, "axes"))
        if (!text_equal(axis, value_get_text(baseline, "compared_axis")) &&
            json_equal(value, json_object_get(value_get(variant, "axes"), axis)))
            value_set(axes, axis, value_share(value));
    /* A higher limit settles nothing where a case has dropped out or has rounds to come. */
    bool both_ok =
        text_equal(value_get_text(baseline, "status"), "ok") && results_case_is_done(variant);
    AUTO_FREE char *baseline_title = results_case_title(baseline),
                   *variant_title = results_case_title(variant);
    json_t *described = json_pack(
        "{s:o, s:o, s:o, s:o, s:o, s:o, s:I, s:I, s:o, s:o, s:I, s:b, s:s, s:o, s:o, s:b, s:o}",
        "name", value_share(value_get(baseline, "name")), "axes", axes, "labels",
        value_copy_map(pair->labels), "metric", value_text(pair->metric), "baseline",
        value_text(baseline_title), "variant", value_text(variant_title), "baseline_case",
        (json_int_t)pair->baseline, "variant_case", (json_int_t)pair->variant, "speedup",
        value_number(exp(pair->speedup.estimate)), "ci", describe_interval(pair->speedup), "rounds",
        (json_int_t)pair->rounds, "paired", pair->paired, "verdict", verdict_name(pair->verdict),
        "confidence", value_number(1 - pair->alpha), "margin", value_number(pair->margin),
        "deciding", pair->deciding, "advice",
        both_ok ? advice_for(pair, campaign_settings) : json_null());
    value_push(results_list(results, "comparisons"), described);
    if (value_get(described, "advice") && advice_is_too_coarse(pair))
        results_note(results, "%s", value_get_text(described, "advice"));
    return described;
}

void results_raise_gate(json_t *results, gate outcome)
{
    static const char *const names[] = {"pass", "inconclusive", "fail"};
    json_t *report = value_get(results, "report");
    for (size_t worse = outcome; worse < LENGTH(names); worse++)
        if (text_equal(value_get_text(report, "gate"), names[worse]))
            return;
    value_set_text(report, "gate", names[outcome]);
}

bool results_case_is_done(const json_t *reported_case)
{
    return value_get_flag(reported_case, "finished") &&
           text_equal(value_get_text(reported_case, "status"), "ok");
}

char *results_case_title(const json_t *reported_case)
{
    if (value_get_text(reported_case, "variant"))
        return text_copy(value_get_text(reported_case, "variant"));
    const json_t *axes = value_get(reported_case, "axes");
    return json_object_size(axes) ? value_show_pairs(axes)
                                  : text_copy(text_or(value_get_text(reported_case, "name"), ""));
}
