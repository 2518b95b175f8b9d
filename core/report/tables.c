/* The main table: the compared metric, its verdict, and what is shown beside it. */
#include "report/tables.h"

#include "base/units.h"
#include "report/comparisons.h"
#include "report/metric_cells.h"
#include "report/rows.h"
#include "report/side_tables.h"

#include <math.h>

#define NOTABLE_SKEW 0.03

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

void tables_set_failures(table *grid, const char *title, const json_t *reported)
{
    long long failed = value_get_integer(reported, "failed_runs");
    AUTO_FREE char *share =
        text_format("%lld of %zu", failed, json_array_size(value_get(reported, "runs")));
    table_set_toned(grid, (column){title, COLUMN_NUMBER}, failed ? share : NULL, "bad");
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
    table_set(grid, (column){"Spread", COLUMN_NUMBER, KEEP_SPREAD}, spread);
}

/* `figures` are those of `metric`, or of some of its runs. */
static void set_figure(table *grid, column where, const json_t *metric, const json_t *figures,
                       const char *statistic)
{
    short_text shown = metric_cells_compared(metric, value_get_number(figures, statistic, NAN));
    table_set(grid, where, value_get(figures, statistic) ? shown.text : NULL);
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
    short_text then = {0};
    EACH_ITEM (one, pair ? value_get(results_case(results, pair->baseline), "series") : NULL) {
        const json_t *metric = value_get(value_get(one, "metrics"), pair->metric);
        if (!json_equal(value_get(one, "labels"), pair->labels))
            continue;
        double median = value_get_number(as_compared(metric), "median", NAN);
        then = metric_cells_compared(metric, pair->medians[0]);
        differs = !text_equal(metric_cells_compared(metric, median).text, then.text);
    }
    table_set(grid, (column){"Baseline then", COLUMN_NUMBER}, differs ? then.text : NULL);
}

static void set_figures(table *grid, const result_set *results, const json_t *reported,
                        const json_t *whole, const reported_pair *compared)
{
    const json_t *metric = as_compared(whole);
    bool several = value_get_integer(metric, "n") > 1,
         ok = text_equal(value_get_text(reported, "status"), "ok");
    table_set_format(grid, (column){"Runs", COLUMN_NUMBER, KEEP_COUNT}, "%lld",
                     (long long)value_get_integer(metric, "n"));
    set_figure(grid, (column){"Median", COLUMN_NUMBER}, whole, metric, "median");
    /* A single run's figure is the mean of its repetitions, which one slow start drags down. */
    const json_t *within = value_get(metric, "within");
    bool skewed =
        fabs(value_get_number(within, "median", NAN) / value_get_number(metric, "median", NAN) -
             1) > NOTABLE_SKEW;
    set_figure(grid, (column){"Median repetition", COLUMN_NUMBER}, whole,
               !several && skewed ? within : NULL, "median");
    set_spread(grid, metric);
    set_figure(grid, (column){"Min", COLUMN_NUMBER, KEEP_RANGE}, whole, several ? metric : NULL,
               "min");
    set_figure(grid, (column){"Max", COLUMN_NUMBER, KEEP_RANGE}, whole, several ? metric : NULL,
               "max");
    set_baseline_then(grid, results, compared);
    tables_set_comparison(grid, compared);
    if (value_get_flag(reported, "baseline"))
        table_set_toned(grid, (column){"Verdict", COLUMN_TEXT}, "baseline", "dim");
    tables_set_failures(grid, "Failed", reported);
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

static bool devices_vary(const json_t *cases, size_t first_case)
{
    AUTO_JSON json_t *devices = json_array();
    EACH_ITEM (reported, cases)
        if (reported_index >= first_case && json_array_size(value_get(reported, "series")))
            value_push_once(devices,
                            value_share(value_get(value_get(reported, "details"), "device")));
    return json_array_size(devices) > 1;
}

static bool has_shown_metric(const json_t *one_series)
{
    EACH_MEMBER (name, metric, value_get(one_series, "metrics"))
        if (metric_cells_is_shown(metric) && value_get_integer(metric, "n"))
            return true;
    return false;
}

static void set_shown_metrics(table *grid, const json_t *reported, const json_t *one_series,
                              const reported_pair *compared)
{
    const json_t *distance = side_tables_distance(one_series);
    EACH_MEMBER (name, metric, value_get(one_series, "metrics")) {
        /* Beside a distance, the other exact metrics are in its table. */
        bool here = distance ? value_get_flag(metric, "shown") || metric == distance
                             : metric_cells_is_shown(metric);
        if (here && !text_equal(name, value_get_text(reported, "metric")))
            metric_cells_set_median(grid, name, metric);
        if (metric == distance)
            metric_cells_set_quality(grid, compared);
    }
}

void tables_add_figures(result_set *results, size_t first_case, const json_t *titles,
                        bool with_hosts)
{
    const json_t *cases = results_list(results, "cases");
    AUTO_JSON json_t *rows = rows_order(cases, first_case),
                     *comparisons = rows_index_comparisons(results);
    bool hosts = with_hosts || varies(cases, first_case, "machine", SIZE_MAX),
         dates = varies(cases, first_case, "measured", strlen("2026-01-31"));
    bool devices = devices_vary(cases, first_case);
    bool metrics = varies(cases, first_case, "metric", SIZE_MAX);
    table grid = table_new();
    grid.titles = titles;
    AUTO_FREE char *title = NULL;
    EACH_ITEM (row, rows) {
        size_t index = rows_case(row);
        const json_t *reported = json_array_get(cases, index), *one = rows_series(row);
        const char *name = value_get_text(reported, "metric");
        const json_t *metric = value_get(value_get(one, "metrics"), name);
        if (!value_get_integer(metric, "n") && !(metric && has_shown_metric(one)))
            continue;
        AUTO_FREE char *described = metric_cells_describe(name, metric);
        bool named = !json_equal(value_get(reported, "name"), value_get(results->json, "title"));
        if (!title)
            title = text_format("%s%s%s", named ? value_get_text(reported, "name") : "",
                                named && !metrics ? ": " : "", metrics ? "" : described);
        rows_add(&grid, reported, one);
        table_set(&grid, (column){"Host", COLUMN_NAME},
                  hosts ? value_get_text(reported, "host") : NULL);
        table_set(&grid, (column){"Metric", COLUMN_TEXT}, metrics ? name : NULL);
        table_set(&grid, (column){"Device", COLUMN_TEXT, KEEP_ANSWER},
                  devices ? value_get_text(value_get(reported, "details"), "device") : NULL);
        const reported_pair *compared = rows_find_comparison(results, comparisons, index, one);
        set_figures(&grid, results, reported, metric, compared);
        set_shown_metrics(&grid, reported, one, compared);
        table_set_format(&grid, (column){"Date", COLUMN_TEXT, KEEP_COUNT}, "%.10s",
                         dates ? text_or(value_get_text(reported, "measured"), "") : "");
    }
    table_publish(&grid, results, "results", text_or(title, ""));
    side_tables_add_distances(results, rows, titles, hosts);
    side_tables_add_breakdowns(results, rows, titles, hosts);
}
