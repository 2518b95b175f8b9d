#include "report/cases.h"

#include "base/status.h"
#include "judge/exact.h"
#include "judge/group.h"

#include <math.h>

enum { LOG_TAIL_BYTES = 4000, MOST_LOGS = 200 };

json_t *cases_describe_interval(interval logs)
{
    if (!isfinite(logs.low) && !isfinite(logs.high))
        return json_null();
    return json_pack("[oo]", isfinite(logs.low) ? value_number(exp(logs.low)) : json_null(),
                     value_number(exp(logs.high)));
}

static json_t *list_numbers(const double *values, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        value_push(list, value_number(values[i]));
    return list;
}

static json_t *describe_within(const figure *own)
{
    return json_pack("{s:I, s:o, s:o, s:o}", "n", (json_int_t)own->n, "stddev",
                     value_number(own->stddev), "median",
                     value_number(stats_median(own->samples, own->samples ? own->n : 0)), "samples",
                     own->samples ? list_numbers(own->samples, own->n) : json_null());
}

static json_t *describe_values(const double *values, size_t n)
{
    double least = NAN, most = NAN;
    for (size_t i = 0; i < n; i++) {
        least = fmin(least, values[i]);
        most = fmax(most, values[i]);
    }
    summary moments = stats_moments(values, n);
    return json_pack("{s:I, s:o, s:o, s:o, s:o, s:o}", "n", (json_int_t)n, "median",
                     value_number(stats_median(values, n)), "mean", value_number(moments.mean),
                     "stddev", value_number(n > 1 ? sqrt(moments.variance) : NAN), "min",
                     value_number(least), "max", value_number(most));
}

/* NULL unless some rounds gave a verdict, and others did not. */
static json_t *describe_compared(const measurements *metric)
{
    AUTO_FREE double *values = NEW(double, metric->count);
    size_t count = 0;
    EACH_OF (const point, one, metric->points, metric->count)
        if (one->compared)
            values[count++] = one->value;
    return count && count < metric->count ? describe_values(values, count) : NULL;
}

static json_t *describe_uncertainty(const measurements *metric, const double *values, double alpha)
{
    const figure *newest = metric->count ? metric->points[metric->count - 1].figure : NULL;
    if (newest && metric->flags & BFW_DISTANCE && newest->samples) {
        interval mean = exact_mean(newest, alpha);
        return json_pack("[oo]", value_number(mean.low), value_number(mean.high));
    }
    bool has_logs = newest && !(metric->flags & BFW_EXACT);
    for (size_t i = 0; i < metric->count; i++)
        has_logs &= values[i] > 0;
    return has_logs
               ? cases_describe_interval(stats_single(values, metric->count, metric->step, alpha))
               : json_null();
}

static json_t *describe_metric(const measurements *metric, double alpha)
{
    size_t n = metric->count;
    AUTO_FREE double *values = measurements_values(metric);
    json_t *described = json_pack("{s:o, s:n, s:o, s:[]}", "unit", value_text(metric->unit),
                                  "better", "values", list_numbers(values, n), "rounds");
    for (size_t i = 0; i < n; i++) {
        int64_t round = metric->points[i].origin->round;
        value_push(value_get(described, "rounds"), json_integer(round ? round : (json_int_t)i + 1));
    }
    AUTO_JSON json_t *statistics = describe_values(values, n),
                     *compared = describe_compared(metric);
    json_object_update(described, statistics);
    value_set(described, "ci", describe_uncertainty(metric, values, alpha));
    metric_traits_write(described, metric->better, metric->flags);
    if (n && metric->points[n - 1].figure->n)
        value_set(described, "within", describe_within(metric->points[n - 1].figure));
    if (compared)
        value_set(described, "compared", json_incref(compared));
    if (metric->flags & BFW_EXACT && metric->step > 0)
        value_set(described, "step", value_number(metric->step));
    if (metric->note)
        value_set_text(described, "note", metric->note);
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

static void add_run(result_set *results, json_t *reported, size_t index, const run *one)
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
    EACH_OF (const record, own, one->records.items, series_counts(one) ? one->records.count : 0)
        if (own->row)
            value_push(value_get(results->json, "rows"),
                       json_pack("{s:I, s:O, s:o, s:O}", "case", (json_int_t)index, "run",
                                 value_get(described, "id"), "tool", value_text(own->tool), "row",
                                 own->row));
}

static void add_log(result_set *results, store *db, size_t index, const char *run_id)
{
    failure missing;
    bool room = json_array_size(value_get(results->json, "logs")) < MOST_LOGS;
    AUTO_JSON json_t *row = db && run_id && room ? store_find_run(db, run_id, &missing) : NULL;
    AUTO_FREE char *text = text_format("%s%s", text_or(value_get_text(row, "stdout"), ""),
                                       text_or(value_get_text(row, "stderr"), ""));
    const char *tail = strlen(text) > LOG_TAIL_BYTES ? text + strlen(text) - LOG_TAIL_BYTES : text;
    if (tail > text && strchr(tail, '\n') && strchr(tail, '\n')[1])
        tail = strchr(tail, '\n') + 1;
    if (*text)
        value_push(value_get(results->json, "logs"),
                   json_pack("{s:I, s:o, s:o}", "case", (json_int_t)index, "run",
                             value_text(run_id), "text", value_text(tail)));
}

static const json_t *add_machine(result_set *results, store *db, const char *id)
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
static const char *main_metric(const campaign *loaded, const stored_case *stored,
                               const series_set *figures)
{
    if (value_get_text(stored->definition, "metric") || !figures->count)
        return value_get_text(stored->definition, "metric");
    EACH_ITEM (preferred, value_get(value_get(loaded->settings, "tool"), "metrics"))
        if (series_metric(figures->items, json_string_value(preferred)))
            return json_string_value(preferred);
    return figures->items[0].metrics[0].name;
}

static void copy_members(json_t *to, const json_t *from, const char *const *keys)
{
    for (; *keys; keys++)
        value_set(to, *keys, value_share(value_get(from, *keys)));
}

static json_t *describe_case(result_set *results, const campaign *loaded, const stored_case *stored,
                             const series_set *figures)
{
    const json_t *definition = stored->definition;
    const outcome *own = &stored->outcome;
    const run *cause;
    json_t *reported = json_pack("{s:o}", "name", value_text(loaded->name));
    copy_members(reported, definition, (const char *[]){"runner", "axes", NULL});
    value_set(reported, "params", value_share_map(own->params));
    copy_members(reported, definition, (const char *[]){"group", "variant", NULL});
    value_set(
        reported, "compared_axis",
        value_share(value_get(definition, "variant") ? value_get(loaded->settings, "axis") : NULL));
    value_set(reported, "baseline", json_boolean(value_get_flag(definition, "baseline")));
    value_set_text(reported, "metric", main_metric(loaded, stored, figures));
    value_set_text(reported, "status", status_name(campaign_status(stored, &cause)));
    value_set_text(reported, "reason",
                   outcome_has_failed(own) ? own->reason
                   : cause                 ? cause->reason
                                           : NULL);
    value_set(reported, "finished", json_boolean(own->finished));
    value_set_text(reported, "stale", own->stale);
    value_set(reported, "command", value_share(own->command));
    value_set(reported, "fingerprint", value_share(own->fingerprint));
    value_set_text(reported, "machine", identifier_text(&own->machine));
    value_set(reported, "measured", NULL);
    value_set(reported, "details", value_copy_map(own->details));
    value_set(reported, "host",
              value_share(value_get(
                  add_machine(results, loaded->db, identifier_text(&own->machine)), "host")));
    value_set(reported, "failed_runs", json_integer(0));
    json_array_extend(value_list_at(reported, "warnings"), own->warnings);
    value_list_at(reported, "runs");
    value_set(reported, "series",
              describe_series(figures, group_rules_read(loaded->settings, NAN).alpha));
    return reported;
}

/* `failed_runs` counts only measured runs that crashed, so this is all that tells of the others. */
static void warn_of_mishap(json_t *reported, const run *one)
{
    bool is_counted = one->role == ROLE_MEASURED && one->status == BFW_FAILED;
    if (one->status == BFW_OK || one->status == BFW_SKIPPED || is_counted || one->excluded)
        return;
    const char *what = one->role == ROLE_MEASURED ? "an earlier run" : "a warm-up";
    value_push_once(value_get(reported, "warnings"),
                    value_format("%s %s%s: %s; `bfw log %.8s` shows it", what,
                                 one->status == BFW_FAILED ? "" : "ended as ",
                                 status_name(one->status), text_or(one->reason, ""), one->id.hex));
}

size_t cases_add(result_set *results, const campaign *loaded, const stored_case *stored,
                 const series_set *figures)
{
    json_t *reported = describe_case(results, loaded, stored, figures);
    size_t index = json_array_size(results_list(results, "cases"));
    value_push(results_list(results, "cases"), reported);
    const run *cause;
    int status = campaign_status(stored, &cause);
    const run *wrong = cause;
    EACH_RUN (one, stored->runs) {
        if (one->role == ROLE_MEASURED)
            add_run(results, reported, index, one);
        if (status == BFW_OK)
            warn_of_mishap(reported, one);
        wrong = !cause && one->status != BFW_OK ? one : wrong;
    }
    if (status != BFW_SKIPPED)
        add_log(results, loaded->db, index,
                text_or(identifier_text(&stored->outcome.log), wrong ? wrong->id.hex : NULL));
    results->has_cases = true;
    results->has_figures |= figures->count > 0;
    if (loaded->kind == SITTING_BISECT) /* it steps around the values that do not work */
        return index;
    results->has_wrong |= status == BFW_FAILED || status == BFW_INVALID || status == BFW_TIMEOUT;
    results->has_pending |= status == BFW_PENDING || !stored->outcome.finished;
    return index;
}

bool cases_is_done(const json_t *reported)
{
    return value_get_flag(reported, "finished") &&
           text_equal(value_get_text(reported, "status"), "ok");
}

char *cases_title(const json_t *reported)
{
    if (value_get_text(reported, "variant"))
        return text_copy(value_get_text(reported, "variant"));
    const json_t *axes = value_get(reported, "axes");
    return json_object_size(axes) ? value_show_pairs(axes)
                                  : text_copy(text_or(value_get_text(reported, "name"), ""));
}
