#include "report/confirmation_report.h"

#include "base/status.h"
#include "report/comparisons.h"
#include "report/metric_cells.h"
#include "report/tables.h"

#include <math.h>

typedef struct stored_finalist {
    const json_t *stored; /* {case, take, aside, unsure} */
    size_t index;         /* in report.cases */
    run_list runs;
    series_set figures;
    size_t measured, failed;
} stored_finalist;

typedef struct final_report {
    const section *where;
    const json_t *finding;
    stored_finalist *all; /* the winner first, if there is one */
    size_t count;
} final_report;

static void load_finalists(final_report *report)
{
    EACH_ITEM (stored, value_get(report->finding, "confirmation")) {
        stored_finalist one = {stored, findings_index(report->where, value_get(stored, "case"))};
        if (one.index == SIZE_MAX)
            continue;
        one.runs = store_runs_of_take(report->where->loaded->db,
                                      text_or(value_get_text(stored, "take"), ""), NULL, false);
        one.figures = series_collect(&one.runs, NULL);
        EACH_RUN (ran, one.runs) {
            bool failed = ran->status == BFW_FAILED && !ran->excluded;
            one.measured += ran->role == ROLE_MEASURED || failed;
            one.failed += failed;
        }
        APPEND(report->all, report->count, one);
    }
}

static char *title_of(const final_report *report, size_t index)
{
    return findings_title(report->finding, results_case(report->where->results, index));
}

/* A case's own runs are those of the search. Those that failed later count with them. */
static void add_failures(const final_report *report, const stored_finalist *one)
{
    json_t *reported = results_case(report->where->results, one->index);
    const char *reason = NULL;
    EACH_RUN (ran, one->runs) {
        if (ran->status != BFW_FAILED || ran->excluded)
            continue;
        reason = text_or(ran->reason, "no reason given");
        value_push(value_get(reported, "runs"),
                   json_pack("{s:o, s:I, s:s, s:o, s:o, s:o, s:b}", "id", value_text(ran->id.hex),
                             "round", (json_int_t)ran->round, "status", status_name(ran->status),
                             "started", value_text(ran->started), "wall_s",
                             value_number(ran->wall_s), "reason", value_text(ran->reason),
                             "confirmation", true));
    }
    if (!reason)
        return;
    value_set(reported, "failed_runs",
              json_integer(value_get_integer(reported, "failed_runs") + (json_int_t)one->failed));
    AUTO_FREE char *title = title_of(report, one->index);
    results_note(report->where->results, "%s failed in %zu of its %zu runs of the confirmation: %s",
                 title, one->failed, one->measured, reason);
}

static bool is_on_front(const final_report *report, const stored_finalist *one)
{
    EACH_ITEM (position, value_get(report->finding, "front"))
        if (json_equal(position, value_get(one->stored, "case")))
            return true;
    return false;
}

static bool is_asked_about(const final_report *report, const measurements *metric)
{
    const json_t *winner = results_case(report->where->results, report->all[0].index);
    return text_equal(metric->name, value_get_text(winner, "metric")) ||
           metric->flags & BFW_SHOWN ||
           value_get(value_get(report->finding, "limits"), metric->name) ||
           value_has_text(value_get(report->finding, "aims"), metric->name);
}

static const char *standing_of(const final_report *report, const stored_finalist *one)
{
    const json_t *reported = results_case(report->where->results, one->index);
    const char *status = value_get_text(reported, "status");
    if (!text_equal(status, "ok"))
        return status;
    return one == report->all              ? "best"
           : value_get(reported, "misses") ? "outside the limits"
           : is_on_front(report, one)      ? "on the front"
                                           : NULL;
}

/* Adds a row for each series, and gives the same as {case, runs, series: [{labels, medians}]}. */
static json_t *describe_finalist(const final_report *report, const stored_finalist *one,
                                 table *grid)
{
    json_t *all = json_array();
    EACH_OF (const series, own, one->figures.items, one->figures.count) {
        json_t *medians = json_object();
        findings_add_row(grid, report->finding, results_case(report->where->results, one->index));
        table_set_names(grid, own->labels);
        table_set_format(grid, (column){"Runs", COLUMN_NUMBER, KEEP_COUNT}, "%zu", one->measured);
        EACH_OF (const measurements, metric, own->metrics, own->metric_count) {
            AUTO_FREE double *values = measurements_values(metric);
            double median = stats_median(values, metric->count);
            AUTO_JSON json_t *traits =
                json_pack("{s:o, s:f}", "unit", value_text(metric->unit), "step",
                          metric->flags & BFW_EXACT ? metric->step : 0);
            value_set(medians, metric->name, value_number(median));
            if (metric->count && is_asked_about(report, metric))
                metric_cells_set(grid, metric->name, traits, median);
        }
        AUTO_FREE char *failed = one->failed ? text_format("%zu", one->failed) : NULL;
        table_set_toned(grid, (column){"Failed", COLUMN_NUMBER}, failed, "bad");
        table_set(grid, (column){"Standing", COLUMN_TEXT}, standing_of(report, one));
        value_push(all, json_pack("{s:o, s:o}", "labels", value_copy_map(own->labels), "medians",
                                  medians));
    }
    return json_pack("{s:I, s:I, s:o}", "case", (json_int_t)one->index, "runs",
                     (json_int_t)one->measured, "series", all);
}

static void add_finalists(const final_report *report, json_t *best, const char *place)
{
    table grid = table_new();
    json_t *listed = value_list_at(best, "finalists");
    EACH_OF (const stored_finalist, one, report->all, report->count) {
        value_push(listed, describe_finalist(report, one, &grid));
        AUTO_FREE char *title = title_of(report, one->index);
        if (value_get(one->stored, "unsure") && (one == report->all || is_on_front(report, one)))
            results_note(report->where->results,
                         "%s is within the limits by its median, but its %zu fresh run%s cannot "
                         "confirm that",
                         title, one->measured, text_plural(one->measured));
    }
    AUTO_FREE char *title = text_format("The finalists%s: medians of their fresh runs", place);
    table_publish(&grid, report->where->results, "finalists", title);
}

static void say_verdict(const reported_pair *compared, const char *rival, buffer *sentence)
{
    AUTO_FREE char *speedup = comparisons_speedup(compared),
                   *labels = value_show_pairs(compared->labels);
    if (compared->verdict == VERDICT_SAME)
        buffer_text(sentence, "; tied with ");
    else if (compared->verdict == VERDICT_INCONCLUSIVE)
        buffer_text(sentence, "; not told apart from ");
    else
        buffer_format(sentence, "; %s than ", comparisons_verdict(compared));
    buffer_format(sentence, "%s%s%s", rival, *labels ? " at " : "", labels);
    if (speedup)
        buffer_format(sentence, " (%s %s)", compared->is_speed ? "speedup" : "by a factor of",
                      speedup);
}

static comparison_list pair_with_rivals(const final_report *report)
{
    const stored_finalist *winner = report->all;
    const json_t *definition =
        report->where->loaded->cases[value_get_integer(winner->stored, "case")].definition;
    comparison_list pairs = {0};
    EACH_OF (const stored_finalist, rival, report->all + 1, report->count - 1)
        if (!value_get(rival->stored, "aside"))
            pairing_add(&pairs, rival->index, &rival->figures, winner->index, &winner->figures,
                        value_get_text(definition, "metric"), value_get(definition, "labels"));
    group_rules rules = group_rules_read(report->where->loaded->settings, NAN);
    judge_group(&pairs, &rules);
    return pairs;
}

static void add_verdicts(const final_report *report, json_t *best, buffer *sentence,
                         const char *place)
{
    result_set *results = report->where->results;
    AUTO_COMPARISONS comparison_list pairs = pair_with_rivals(report);
    AUTO_FREE char *winner = title_of(report, report->all[0].index);
    table grid = table_new();
    bool differs = false; /* from the closest rival, in any series */
    EACH_COMPARISON (pair, pairs) {
        reported_pair *compared = comparisons_add(results, pair, NULL);
        AUTO_FREE char *rival = title_of(report, pair->baseline);
        comparisons_set_confirmation(compared, rival, winner);
        /* A higher max_rounds would not help, since close cases get few rounds on purpose. */
        compared->advice = NULL;
        value_set(compared->json, "advice", NULL);
        table_add_row(&grid);
        table_set(&grid, (column){"Against", COLUMN_TEXT}, rival);
        table_set_names(&grid, pair->labels);
        table_set_format(&grid, (column){"Rounds", COLUMN_NUMBER, 1}, "%zu", pair->rounds);
        tables_set_comparison(&grid, compared);
        if (!pair->deciding)
            continue;
        AUTO_FREE char *phrase =
            findings_phrase(report->finding, results_case(results, pair->baseline),
                            results_case(results, report->all[0].index));
        /* How fast it was until then does not make it a choice. */
        const char *status = value_get_text(results_case(results, pair->baseline), "status");
        if (!text_equal(status, "ok")) {
            AUTO_FREE char *clause = text_format("; %s dropped out (%s)", phrase, status);
            if (!strstr(buffer_view(sentence), clause))
                buffer_text(sentence, clause);
            continue;
        }
        say_verdict(compared, phrase, sentence);
        if (value_get(results_case(results, pair->baseline), "misses"))
            buffer_text(sentence, ", which is outside the limits");
        else if (pair->baseline == pairs.items[0].baseline) {
            differs |= pair->verdict == VERDICT_FASTER || pair->verdict == VERDICT_SLOWER;
            value_set(best, "tied", json_boolean(!differs));
        }
    }
    if (!pairs.count && (report->count > 1 || value_get(report->finding, "out_of_time")))
        buffer_text(sentence, "; that is not confirmed");
    AUTO_FREE char *title =
        text_format("The best%s against its rivals, in fresh paired rounds", place);
    table_publish(&grid, results, "confirmation", title);
}

void confirmation_report_add(const section *where, const json_t *finding, json_t *best,
                             buffer *sentence)
{
    final_report report = {where, finding};
    load_finalists(&report);
    EACH_OF (const stored_finalist, one, report.all, report.count)
        add_failures(&report, one);
    AUTO_FREE char *place = findings_place(finding);
    if (best && report.count) {
        add_verdicts(&report, best, sentence, place);
        add_finalists(&report, best, place);
    }
    EACH_OF (stored_finalist, one, report.all, report.count) {
        series_set_free(&one->figures);
        run_list_free(&one->runs);
    }
    free(report.all);
}
