#include "report/tables.h"

#include "base/units.h"
#include "base/words.h"
#include "report/comparisons.h"

#include <math.h>

#define NOTABLE_SKEW 0.03
enum { MOST_VALUES_NAMED = 6 };

void tables_set_comparison(table *grid, const reported_pair *pair)
{
    static const char *const tones[] = {
        [VERDICT_INCONCLUSIVE] = "warn", [VERDICT_FASTER] = "good", [VERDICT_SLOWER] = "bad"};
    AUTO_FREE char *speedup = pair ? comparisons_speedup(pair) : NULL,
                   *ends = pair ? comparisons_interval(pair) : NULL;
    AUTO_FREE char *difference = pair && !isnan(pair->difference)
                                     ? text_format("%s%s", pair->difference > 0 ? "+" : "",
                                                   units_show_figure(pair->difference).text)
                                     : NULL;
    table_set(grid, (column){"Difference", COLUMN_NUMBER}, difference);
    table_set(grid, (column){"Speedup", COLUMN_NUMBER}, pair && pair->is_speed ? speedup : NULL);
    table_set(grid, (column){"Gain", COLUMN_NUMBER}, pair && !pair->is_speed ? speedup : NULL);
    table_set(grid, (column){"Interval", COLUMN_NUMBER}, ends);
    table_set_toned(grid, (column){"Verdict", COLUMN_TEXT}, pair ? comparisons_verdict(pair) : NULL,
                    pair ? tones[pair->verdict] : NULL);
}

/* Between runs where there are several; else between the repetitions of the one. */
static void set_spread(table *grid, const json_t *metric)
{
    double stddev = value_get_number(metric, "stddev", NAN),
           mean = value_get_number(metric, "mean", NAN);
    const json_t *within = value_get(metric, "within");
    if (isnan(stddev) && value_get_integer(within, "n") > 1)
        stddev = value_get_number(within, "stddev", NAN);
    AUTO_FREE char *spread =
        isfinite(stddev / mean) ? text_format("±%.1f%%", 100 * stddev / fabs(mean)) : NULL;
    table_set(grid, (column){"Spread", COLUMN_NUMBER, 1}, spread);
}

const char *tables_status_tone(const char *status)
{
    return text_equal(status, "ok")                                         ? "good"
           : text_equal(status, "skipped") || text_equal(status, "pending") ? "dim"
           : text_equal(status, "oom")                                      ? "warn"
                                                                            : "bad";
}

static char *comparison_key(size_t variant_case, const json_t *labels)
{
    AUTO_FREE char *text = value_dump(labels, VALUE_SORTED);
    return text_format("%zu %s", variant_case, text);
}

static json_t *index_comparisons(const result_set *results)
{
    json_t *index = json_object();
    for (size_t i = 0; i < results->pair_count; i++) {
        AUTO_FREE char *key = comparison_key(results->pairs[i].variant, results->pairs[i].labels);
        if (!results->pairs[i].confirmation)
            value_set(index, key, json_integer((json_int_t)i));
    }
    return index;
}

static const reported_pair *find_comparison(const result_set *results, const json_t *index,
                                            size_t variant_case, const json_t *one_series)
{
    AUTO_FREE char *key = comparison_key(variant_case, value_get(one_series, "labels"));
    return value_get(index, key) ? &results->pairs[value_get_integer(index, key)] : NULL;
}

static void set_case_names(table *grid, const json_t *reported, const json_t *one_series)
{
    table_add_row(grid);
    table_set_names(grid, value_get(reported, "axes"));
    if (value_get(reported, "variant"))
        table_set(
            grid,
            (column){text_or(value_get_text(reported, "compared_axis"), "variant"), COLUMN_NAME},
            value_get_text(reported, "variant"));
    EACH_MEMBER (name, value, value_get(one_series, "labels")) {
        /* A label must not hide an axis of the same name. */
        const json_t *axis = value_get(value_get(reported, "axes"), name);
        AUTO_FREE char *title = text_format("%s%s", name,
                                            axis && !json_equal(axis, value) ? " (reported)" : ""),
                       *shown = value_show(value);
        table_set(grid, (column){title, COLUMN_NAME}, shown);
    }
}

/* [case, series] for each row, ordered so that what is compared stands together. */
static json_t *order_rows(const json_t *cases, size_t first_case)
{
    AUTO_JSON json_t *groups = json_object();
    for (size_t index = first_case; index < json_array_size(cases); index++) {
        const json_t *reported = json_array_get(cases, index);
        AUTO_FREE char *group = value_show(value_get(reported, "group"));
        EACH_ITEM (one, value_get(reported, "series")) {
            AUTO_FREE char *labels = value_dump(value_get(one, "labels"), VALUE_SORTED);
            value_push(value_list_at(value_map_at(groups, group), labels),
                       json_pack("[IO]", (json_int_t)index, one));
        }
    }
    json_t *rows = json_array();
    EACH_MEMBER (group, by_labels, groups)
        EACH_MEMBER (labels, together, by_labels)
            json_array_extend(rows, together);
    return rows;
}

static void set_figure(table *grid, column where, const json_t *metric, const char *statistic)
{
    table_set(grid, where,
              value_get(metric, statistic)
                  ? units_show_figure(value_get_number(metric, statistic, NAN)).text
                  : NULL);
}

/* Beside a verdict stand the figures of the rounds that gave it. */
static const json_t *as_compared(const json_t *metric)
{
    return value_get(metric, "compared") ? value_get(metric, "compared") : metric;
}

/* A baseline goes on after a variant has left, and then its own row is of more rounds. */
static void set_baseline_then(table *grid, const result_set *results, const reported_pair *pair)
{
    bool differs = false;
    EACH_ITEM (one, pair ? value_get(results_case(results, pair->baseline), "series") : NULL) {
        const json_t *shown = as_compared(value_get(value_get(one, "metrics"), pair->metric));
        differs |= json_equal(value_get(one, "labels"), pair->labels) &&
                   !text_equal(units_show_figure(value_get_number(shown, "median", NAN)).text,
                               units_show_figure(pair->medians[0]).text);
    }
    table_set(grid, (column){"Baseline then", COLUMN_NUMBER},
              differs ? units_show_figure(pair->medians[0]).text : NULL);
}

static void set_figures(table *grid, const result_set *results, const json_t *reported,
                        const json_t *whole, const reported_pair *compared)
{
    const json_t *metric = as_compared(whole);
    bool several = value_get_integer(metric, "n") > 1,
         ok = text_equal(value_get_text(reported, "status"), "ok");
    table_set_format(grid, (column){"Runs", COLUMN_NUMBER, 2}, "%lld",
                     (long long)value_get_integer(metric, "n"));
    set_figure(grid, (column){"Median", COLUMN_NUMBER}, metric, "median");
    /* A single run's figure is the mean of its repetitions, which one slow start drags down. */
    const json_t *within = value_get(metric, "within");
    bool skewed =
        fabs(value_get_number(within, "median", NAN) / value_get_number(metric, "median", NAN) -
             1) > NOTABLE_SKEW;
    set_figure(grid, (column){"Median repetition", COLUMN_NUMBER},
               !several && skewed ? within : NULL, "median");
    set_spread(grid, metric);
    set_figure(grid, (column){"Min", COLUMN_NUMBER, 3}, several ? metric : NULL, "min");
    set_figure(grid, (column){"Max", COLUMN_NUMBER, 3}, several ? metric : NULL, "max");
    set_baseline_then(grid, results, compared);
    tables_set_comparison(grid, compared);
    if (value_get_flag(reported, "baseline"))
        table_set_toned(grid, (column){"Verdict", COLUMN_TEXT}, "baseline", "dim");
    AUTO_FREE char *failed =
        value_get_integer(reported, "failed_runs")
            ? text_format("%lld of %zu", (long long)value_get_integer(reported, "failed_runs"),
                          json_array_size(value_get(reported, "runs")))
            : NULL;
    table_set_toned(grid, (column){"Failed", COLUMN_NUMBER}, failed, "bad");
    table_set_toned(grid, (column){"Then", COLUMN_TEXT},
                    ok ? NULL : value_get_text(reported, "status"), "bad");
}

/* Whether the cases with figures differ in the first `length` bytes of a member. */
static bool varies(const json_t *cases, size_t first_case, const char *key, size_t length)
{
    const char *seen = NULL;
    for (size_t index = first_case; index < json_array_size(cases); index++) {
        const json_t *reported = json_array_get(cases, index);
        const char *text =
            json_array_size(value_get(reported, "series")) ? value_get_text(reported, key) : NULL;
        if (text && seen && strncmp(text, seen, length) != 0)
            return true;
        seen = text_or(text, seen);
    }
    return false;
}

static char *describe_metric(const char *name, const json_t *metric)
{
    const char *unit = value_get_text(metric, "unit"), *better = value_get_text(metric, "better");
    unit = unit && *unit ? unit : NULL;
    return text_format("%s%s%s%s%s%s%s", name, unit ? " (" : "", text_or(unit, ""), unit ? ")" : "",
                       better ? ", " : "", text_or(better, ""), better ? " is better" : "");
}

static void set_other_metric(table *grid, const char *name, const json_t *metric)
{
    column where = {name, COLUMN_NUMBER, 1};
    if (text_equal(value_get_text(metric, "unit"), "B") && value_get(metric, "median"))
        table_set(grid, where, units_show_size(value_get_number(metric, "median", 0)).text);
    else
        set_figure(grid, where, metric, "median");
}

static bool devices_vary(const json_t *cases, size_t first_case)
{
    AUTO_JSON json_t *devices = json_array();
    EACH_ITEM (reported, cases)
        if (reported_index >= first_case && json_array_size(value_get(reported, "series")))
            value_push_once(devices,
                            value_share(value_get(value_get(reported, "details"), "device")));
    return json_array_size(devices) > 1;
}

static bool is_shown_beside(const json_t *metric)
{
    return value_get_flag(metric, "shown") || value_get_flag(metric, "exact");
}

static bool has_shown_metric(const json_t *one_series)
{
    EACH_MEMBER (name, metric, value_get(one_series, "metrics"))
        if (is_shown_beside(metric) && value_get_integer(metric, "n"))
            return true;
    return false;
}

static void set_shown_metrics(table *grid, const json_t *reported, const json_t *one_series,
                              const reported_pair *compared)
{
    static const char *const tones[] = {
        [QUALITY_INCONCLUSIVE] = "warn", [QUALITY_CLOSER] = "good", [QUALITY_FURTHER] = "bad"};
    EACH_MEMBER (name, metric, value_get(one_series, "metrics")) {
        if (is_shown_beside(metric) && !text_equal(name, value_get_text(reported, "metric")))
            set_other_metric(grid, name, metric);
        if (value_get_flag(metric, "distance"))
            table_set_toned(grid, (column){"Quality", COLUMN_TEXT},
                            compared ? quality_name(compared->quality) : NULL,
                            compared ? tones[compared->quality] : NULL);
    }
}

/* One table for each family of metrics, and one for the rest. */
static void add_breakdowns(result_set *results, const json_t *rows, const json_t *titles,
                           bool hosts)
{
    const json_t *cases = results_list(results, "cases");
    AUTO_JSON json_t *families = json_object();
    EACH_ITEM (row, rows)
        EACH_MEMBER (name, metric, value_get(json_array_get(row, 1), "metrics")) {
            AUTO_FREE char *family =
                text_slice(name, strchr(name, '.') ? strcspn(name, ".") + 1 : 0);
            if (value_get_number(metric, "median", 0) != 0)
                value_set(families, family, NULL);
        }
    EACH_MEMBER (family, unused, families) {
        table grid = table_new();
        grid.titles = titles;
        EACH_ITEM (row, rows) {
            const json_t *reported =
                             json_array_get(cases, json_integer_value(json_array_get(row, 0))),
                         *one = json_array_get(row, 1);
            bool started = false;
            EACH_MEMBER (name, metric, value_get(one, "metrics")) {
                if (text_equal(name, value_get_text(reported, "metric")) ||
                    is_shown_beside(metric) || !text_starts(name, family) ||
                    (!*family && strchr(name, '.')))
                    continue;
                if (!started)
                    set_case_names(&grid, reported, one);
                started = true;
                table_set(&grid, (column){"Host", COLUMN_NAME},
                          hosts ? value_get_text(reported, "host") : NULL);
                set_other_metric(&grid, name + strlen(family), metric);
            }
        }
        AUTO_FREE char *title =
            *family ? text_format("Medians of %s*", family) : text_copy("Other medians");
        table_publish(&grid, results, "breakdown", title);
    }
}

void tables_add_figures(result_set *results, size_t first_case, const json_t *titles,
                        bool with_hosts)
{
    const json_t *cases = results_list(results, "cases");
    AUTO_JSON json_t *rows = order_rows(cases, first_case),
                     *comparisons = index_comparisons(results);
    bool hosts = with_hosts || varies(cases, first_case, "machine", SIZE_MAX),
         dates = varies(cases, first_case, "measured", strlen("2026-01-31"));
    bool devices = devices_vary(cases, first_case);
    bool metrics = varies(cases, first_case, "metric", SIZE_MAX);
    table grid = table_new();
    grid.titles = titles;
    AUTO_FREE char *title = NULL;
    EACH_ITEM (row, rows) {
        size_t index = json_integer_value(json_array_get(row, 0));
        const json_t *reported = json_array_get(cases, index), *one = json_array_get(row, 1);
        const char *name = value_get_text(reported, "metric");
        const json_t *metric = value_get(value_get(one, "metrics"), name);
        if (!value_get_integer(metric, "n") && !(metric && has_shown_metric(one)))
            continue;
        AUTO_FREE char *described = describe_metric(name, metric);
        bool named = !json_equal(value_get(reported, "name"), value_get(results->json, "title"));
        if (!title)
            title = text_format("%s%s%s", named ? value_get_text(reported, "name") : "",
                                named && !metrics ? ": " : "", metrics ? "" : described);
        set_case_names(&grid, reported, one);
        table_set(&grid, (column){"Host", COLUMN_NAME},
                  hosts ? value_get_text(reported, "host") : NULL);
        table_set(&grid, (column){"Metric", COLUMN_TEXT}, metrics ? name : NULL);
        table_set(&grid, (column){"Device", COLUMN_TEXT, 1},
                  devices ? value_get_text(value_get(reported, "details"), "device") : NULL);
        const reported_pair *compared = find_comparison(results, comparisons, index, one);
        set_figures(&grid, results, reported, metric, compared);
        set_shown_metrics(&grid, reported, one, compared);
        table_set_format(&grid, (column){"Date", COLUMN_TEXT, 2}, "%.10s",
                         dates ? text_or(value_get_text(reported, "measured"), "") : "");
    }
    table_publish(&grid, results, "results", text_or(title, ""));
    add_breakdowns(results, rows, titles, hosts);
}

/* "mode=a,b size=1": the values that these cases have. */
static char *summarise_axes(const json_t *members)
{
    AUTO_JSON json_t *values = json_object();
    EACH_ITEM (reported, members)
        EACH_MEMBER (axis, value, value_get(reported, "axes")) {
            AUTO_FREE char *shown = value_show(value);
            value_set(value_map_at(values, axis), shown, NULL);
        }
    buffer out = {0};
    double combinations = 1;
    EACH_MEMBER (axis, seen, values) {
        combinations *= (double)json_object_size(seen);
        AUTO_JSON json_t *names = value_keys(seen);
        AUTO_FREE char *listed = json_array_size(names) > MOST_VALUES_NAMED
                                     ? text_format("(%zu values)", json_array_size(names))
                                     : words_join(names, ", ");
        buffer_separate(&out, "; ");
        buffer_format(&out, "%s=%s", axis, listed);
    }
    if (combinations > (double)json_array_size(members))
        buffer_text(&out, " (not every combination)");
    return buffer_take(&out);
}

void tables_add_problems(result_set *results, size_t first_case, const char *const *statuses)
{
    const json_t *cases = results_list(results, "cases");
    AUTO_JSON json_t *by_reason = json_object(), *wanted = value_words(statuses);
    for (size_t index = first_case; index < json_array_size(cases); index++) {
        const json_t *reported = json_array_get(cases, index);
        const char *status = text_or(value_get_text(reported, "status"), "");
        AUTO_FREE char *key =
            text_format("%s %s", status, text_or(value_get_text(reported, "reason"), ""));
        if (value_has_text(wanted, status))
            value_push(value_list_at(by_reason, key), value_share(reported));
    }
    table grid = table_new();
    EACH_MEMBER (key, members, by_reason) {
        const json_t *first = json_array_get(members, 0);
        const char *status = value_get_text(first, "status");
        AUTO_FREE char *which = summarise_axes(members);
        table_add_row(&grid);
        table_set_toned(&grid, (column){"Status", COLUMN_TEXT}, status, tables_status_tone(status));
        table_set_format(&grid, (column){"Cases", COLUMN_NUMBER}, "%zu", json_array_size(members));
        table_set(&grid, (column){"Which", COLUMN_TEXT}, which);
        table_set(&grid, (column){"Reason", COLUMN_TEXT},
                  text_or(value_get_text(first, "reason"),
                          text_equal(status, "pending") ? "not run yet" : NULL));
    }
    table_publish(&grid, results, "problems", "Not measured, or not in full");
}

static void set_raw(table *grid, const char *title, const json_t *value)
{
    AUTO_FREE char *shown = value_show(value);
    table_set(grid, (column){title, json_is_string(value) ? COLUMN_TEXT : COLUMN_NUMBER}, shown);
}

static void add_data_row(table *grid, const json_t *reported, const json_t *one_series,
                         const char *name, const json_t *compared)
{
    const json_t *metric = value_get(value_get(one_series, "metrics"), name);
    set_case_names(grid, reported, one_series);
    for (const char *const *key = (const char *[]){"name", "host", "status", NULL}; *key; key++)
        table_set(grid, (column){*key, COLUMN_TEXT}, value_get_text(reported, *key));
    table_set(grid, (column){"metric", COLUMN_TEXT}, name);
    table_set(grid, (column){"unit", COLUMN_TEXT}, value_get_text(metric, "unit"));
    for (const char *const *key =
             (const char *[]){"n", "median", "mean", "stddev", "min", "max", NULL};
         *key; key++)
        set_raw(grid, *key, value_get(metric, *key));
    set_raw(grid, "speedup", value_get(compared, "speedup"));
    set_raw(grid, "speedup_low", json_array_get(value_get(compared, "ci"), 0));
    set_raw(grid, "speedup_high", json_array_get(value_get(compared, "ci"), 1));
    table_set(grid, (column){"verdict", COLUMN_TEXT}, value_get_text(compared, "verdict"));
    set_raw(grid, "failed_runs", value_get(reported, "failed_runs"));
    table_set(grid, (column){"reason", COLUMN_TEXT}, value_get_text(reported, "reason"));
}

json_t *tables_data(const result_set *results)
{
    AUTO_JSON json_t *comparisons = index_comparisons(results);
    table grid = table_new();
    EACH_ITEM (reported, results_list(results, "cases")) {
        if (!json_array_size(value_get(reported, "series")))
            add_data_row(&grid, reported, NULL, NULL, NULL);
        EACH_ITEM (one, value_get(reported, "series")) {
            const reported_pair *pair = find_comparison(results, comparisons, reported_index, one);
            EACH_MEMBER (name, metric, value_get(one, "metrics"))
                add_data_row(&grid, reported, one, name,
                             pair && text_equal(name, pair->metric) ? pair->json : NULL);
        }
    }
    return table_finish(&grid, "results", "", false);
}
