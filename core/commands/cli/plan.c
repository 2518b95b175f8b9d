/* bfw plan */
#include "base/files.h"
#include "base/status.h"
#include "base/units.h"
#include "base/words.h"
#include "cli/commands.h"
#include "cli/job.h"
#include "host/catalog.h"
#include "report/cases.h"
#include "report/heading.h"
#include "report/notes.h"
#include "report/tables.h"
#include "run/sweep.h"
#include "run/takes.h"
#include "system/cache.h"
#include "system/machine.h"

#include <math.h>
#include <stdio.h>

/* Besides one run for each halving, a bisection compares the ends and confirms the step. */
enum { RUNS_OF_THE_ENDS = 12, RUNS_AROUND_THE_STEP = 6 };

static int print_summary(const job *wanted)
{
    size_t cases = 0, groups = 0;
    for (size_t i = 0; i < wanted->plan.case_count; i++)
        cases += wanted->plan.cases[i].selected;
    for (size_t g = 0; g < wanted->plan.group_count; g++) {
        bool any = false;
        for (size_t i = 0; i < wanted->plan.groups[g].count; i++)
            any |= wanted->plan.cases[wanted->plan.groups[g].members[i]].selected;
        groups += any;
    }
    AUTO_JSON json_t *facts =
        json_pack("{s:s, s:s, s:I, s:I, s:o}", "name", wanted->plan.settings.name, "store",
                  wanted->store_path, "cases", (json_int_t)cases, "groups", (json_int_t)groups,
                  "cache", value_text(cache_directory()));
    AUTO_FREE char *text = value_dump(facts, VALUE_PRETTY);
    puts(text);
    return 0;
}

static json_t *add_case(result_set *results, const campaign *whole, const sitting *in,
                        case_state *state)
{
    AUTO_OUTCOME outcome now = sitting_outcome(in, player_of(state));
    if (!now.stale)
        now.stale = takes_why_stale(in, state);
    AUTO_SERIES series_set figures = series_collect(&state->take.runs, NULL);
    AUTO_JSON json_t *masked = outcome_write(&now);
    AUTO_OUTCOME outcome shown = outcome_read(masked);
    stored_case planned = {json_array_get(in->definitions, state->index), shown, state->take.runs};
    json_t *reported = results_case(results, cases_add(results, whole, &planned, &figures));
    value_set(reported, "runs_left",
              json_integer((json_int_t)in->progress->cases[state->index].runs_left));
    return reported;
}

static void add_row(table *grid, const json_t *reported, const case_state *state, bool searched)
{
    const char *status = value_get_text(reported, "status"),
               *stale = value_get_text(reported, "stale");
    const json_t *details = value_get(reported, "details");
    bool stored = json_array_size(value_get(reported, "runs")) > 0 && text_equal(status, "ok");
    AUTO_BUFFER buffer about = {0};
    const char *parts[] = {stale, value_get_text(reported, "reason"),
                           state->status == BFW_PENDING ? state->reason : NULL,
                           value_get_text(details, "note")};
    for (size_t i = 0; i < LENGTH(parts); i++)
        if (parts[i]) {
            buffer_separate(&about, "; ");
            buffer_format(&about, "%s%s", i ? "" : "stale: ", parts[i]);
        }
    AUTO_FREE char *line = words_quote(value_get(reported, "command"));
    table_add_row(grid);
    table_set_names(grid, value_get(reported, "axes"));
    table_set_toned(grid, (column){"Status", COLUMN_TEXT}, stored ? "stored" : status,
                    tables_status_tone(status));
    if (!searched)
        table_set_format(grid, (column){"Runs left", COLUMN_NUMBER}, "%lld",
                         (long long)value_get_integer(reported, "runs_left"));
    table_set(grid, (column){"Download", COLUMN_NUMBER},
              value_get_integer(details, "download_bytes")
                  ? units_show_size(value_get_number(details, "download_bytes", 0)).text
                  : NULL);
    table_set(grid, (column){"Note", COLUMN_TEXT}, about.data);
    table_set(grid, (column){"Command", COLUMN_TEXT}, line);
}

/* How many runs the bisections of a --range take from their start, and of how many cases. */
static size_t bisection_runs(const plan *whole, size_t *tried)
{
    size_t runs = 0;
    for (size_t g = 0; g < whole->group_count; g++) {
        size_t count = 0;
        for (size_t i = 0; i < whole->groups[g].count; i++)
            count += whole->cases[whole->groups[g].members[i]].selected;
        if (count < 2)
            continue;
        size_t halvings = (size_t)ceil(log2((double)count - 1));
        *tried += 2 + halvings;
        runs += RUNS_OF_THE_ENDS + halvings + RUNS_AROUND_THE_STEP;
    }
    return runs;
}

static void conclude(result_set *results, const sitting *in)
{
    AUTO_JSON json_t *downloads = json_object();
    size_t skipped = 0, stored = 0;
    double bytes = 0;
    EACH_ITEM (reported, results_list(results, "cases")) {
        const json_t *details = value_get(reported, "details");
        const char *download = value_get_text(details, "download");
        bool is_skipped = text_equal(value_get_text(reported, "status"), "skipped");
        skipped += is_skipped;
        stored += text_equal(value_get_text(reported, "status"), "ok");
        if (download && !is_skipped && !value_get(downloads, download)) {
            value_set(downloads, download, json_true());
            bytes += value_get_number(details, "download_bytes", 0);
            results_note(results, "to download: %s", download);
        }
    }
    size_t count = json_array_size(results_list(results, "cases")), left = in->progress->left;
    double left_s = progress_seconds_left(in->progress);
    AUTO_BUFFER buffer sentence = {0};
    if (in->plan->range) {
        size_t tried = 0, runs = bisection_runs(in->plan, &tried);
        left_s = left ? left_s * (double)runs / (double)left : NAN;
        left = runs;
        buffer_format(&sentence,
                      "%zu case%s; a bisection tries about %zu of them, in about %zu runs", count,
                      text_plural(count), tried, runs);
    } else
        buffer_format(&sentence, "%zu case%s, %zu stored and %zu skipped; %s%zu run%s left", count,
                      text_plural(count), stored, skipped,
                      left && in->progress->open_ended ? "about " : "", left, text_plural(left));
    if (left && !isnan(left_s))
        buffer_format(&sentence, ", about %s", units_show_duration(left_s).text);
    if (bytes > 0)
        buffer_format(&sentence, "; %s to download", units_show_size(bytes).text);
    results_conclude(results, "%s.", sentence.data);
    value_set(value_get(results->json, "report"), "estimate",
              json_pack("{s:I, s:o, s:I}", "runs", (json_int_t)left, "seconds",
                        value_number(left_s), "download_bytes", (json_int_t)bytes));
}

static result_set *describe_plan(const sitting *in)
{
    result_set *results = results_new("plan", in->plan->settings.name);
    value_push(results_list(results, "machines"), value_share(machine_facts()));
    campaign whole = {in->db, (char *)in->plan->settings.name, SITTING_RUN,
                      value_get(in->row, "settings")};
    table grid = table_new();
    for (size_t i = 0; i < in->plan->case_count; i++) {
        const json_t *reported =
            in->plan->cases[i].selected ? add_case(results, &whole, in, &in->cases[i]) : NULL;
        if (reported && !text_equal(value_get_text(reported, "status"), "skipped"))
            add_row(&grid, reported, &in->cases[i], in->plan->range != NULL);
    }
    table_publish(&grid, results, "plan", "Plan");
    tables_add_problems(results, 0, (const char *[]){"skipped", NULL});
    conclude(results, in);
    heading_add(results, NULL);
    notes_add(results);
    return results;
}

int command_plan(const arguments *given)
{
    failure why;
    AUTO_JOB job wanted;
    if (!job_read(&wanted, given, SITTING_RUN, &why))
        return command_fail(EXIT_USAGE, &why);
    /* A plan must not take the place of results in the configured files. */
    if (!value_get(given, "reporter")) {
        outputs_free(&wanted.reports);
        if (!publish_choose(&wanted.reports, given, "table", &why))
            return command_fail(EXIT_USAGE, &why);
    }
    if (value_get(given, "check"))
        return print_summary(&wanted);
    AUTO_STORE store *db =
        path_exists(wanted.store_path) ? store_open_reader(wanted.store_path, &why) : NULL;
    if (!db && path_exists(wanted.store_path))
        return command_fail(EXIT_USAGE, &why);
    machine_facts();
    catalog_rest(); /* the next workers inherit the facts */
    CLEANUP(progress_free) progress shown = progress_new(wanted.plan.case_count);
    CLEANUP(sitting_free) sitting current;
    sitting_open(&current, &wanted.plan, db, wanted.options, &shown);
    if (!sweep_describe(&current, &why))
        return command_fail(EXIT_USAGE, &why);
    sweep_survey(&current);
    AUTO_RESULTS result_set *results = describe_plan(&current);
    return db && !store_check(db, &why) ? command_fail(EXIT_USAGE, &why)
                                        : publish_results(&wanted.reports, results);
}
