#include "cli/line.h"

#include "base/clock.h"
#include "base/digest.h"
#include "base/files.h"
#include "base/notice.h"
#include "cli/claim.h"
#include "cli/config_text.h"
#include "cli/run.h"
#include "report/report.h"
#include "system/cache.h"

#include <stdio.h>
#include <unistd.h>

enum { MOST_STEPS = 16 };

typedef struct line {
    claim claim;
    char *file; /* the name under which its configurations are stored */
    job step;   /* the newest */
    store *db;
    char *marker;  /* a file that holds `began` until the line has finished */
    int64_t began; /* what the store has from before then is not this line's */
    double started_s;
    json_t *steps; /* {state, first_case} of each that has run */
    campaign_list campaigns;
    size_t reported; /* how many cases their report lists */
} line;

static void line_free(line *state)
{
    campaign_list_free(&state->campaigns);
    json_decref(state->steps);
    free(state->marker);
    free(state->file);
    store_close(&state->db);
    job_free(&state->step);
    claim_free(&state->claim);
}

/* Nobody has seen this configuration, so its line numbers would only puzzle. */
static int refuse(const line *state, const failure *why)
{
    size_t length = strlen(state->file);
    const char *rest = why->text;
    if (text_starts(rest, state->file) && rest[length] == ':') {
        rest += length;
        rest += strspn(rest, ":0123456789");
        rest += *rest == ' ';
    }
    notice(NOTICE_ERROR, "%s", rest);
    return EXIT_USAGE;
}

static bool read_step(line *state, const char *text, failure *why)
{
    const json_t *reply = state->claim.reply;
    if (!json_is_object(value_get(reply, "config")))
        return FAIL(why, "the plugin %s claims this line, but gives no configuration for it",
                    plugin_name(state->claim.owner));
    bool tunes = text_equal(value_get_text(reply, "command"), "tune");
    job_free(&state->step);
    bool usable = job_read_text(&state->step, state->claim.given,
                                tunes ? SITTING_TUNE : SITTING_RUN, state->file, text, why);
    state->step.strict = !json_array_size(state->steps);
    return usable && run_check(&state->step, why);
}

static int print_config(line *state)
{
    failure why;
    AUTO_FREE char *text = config_text_of(value_get(state->claim.reply, "config"));
    if (!read_step(state, text, &why))
        return refuse(state, &why);
    AUTO_FREE char *whole = config_text_with(state->file, text, state->step.plan.sets, &why);
    if (!whole)
        return refuse(state, &why);
    printf("# bfw %s -c FILE\n%s", sitting_kind_name(state->step.options.kind), whole);
    return 0;
}

/* The same line on the same store, however it is reported. */
static char *marker_path(const line *state)
{
    AUTO_JSON json_t *chosen = value_copy_map(state->claim.given);
    for (const char *const *name = (const char *[]){"store", "reporter", "bundle", "label", "fresh",
                                                    "quiet", "verbose", NULL};
         *name; name++)
        json_object_del(chosen, *name);
    AUTO_FREE char *store_path = path_absolute(state->step.store_path);
    AUTO_JSON json_t *identity =
        json_pack("[oOO]", value_text(store_path), state->claim.words, chosen);
    AUTO_FREE char *text = value_dump(identity, VALUE_SORTED);
    return cache_path("unfinished", identifier_of_text(text).hex);
}

/* Without its marker a line is measured again, which is always safe. */
static void begin(line *state)
{
    state->marker = marker_path(state);
    AUTO_FREE char *earlier = files_read_small(state->marker),
                   *directory = path_directory(state->marker);
    if (earlier && !state->step.options.fresh && text_to_integer(earlier, &state->began) &&
        state->began > 0 && state->began < store_stamp(state->db)) {
        notice(NOTICE_INFO, "this line was interrupted, and goes on; --fresh starts it again");
        return;
    }
    state->began = store_stamp(state->db);
    AUTO_FREE char *text = text_format("%lld\n", (long long)state->began);
    failure why;
    if (!files_make_directory(directory, &why) ||
        !files_replace(state->marker, text, strlen(text), &why))
        notice(NOTICE_DETAIL, "if it is interrupted, this line will start again: %s", why.text);
}

static bool measure_step(line *state, measured *done, failure *why)
{
    AUTO_FREE char *text = config_text_of(value_get(state->claim.reply, "config"));
    if (!read_step(state, text, why))
        return false;
    if (!state->db) {
        if (!(state->db = run_open_store(state->step.store_path, why)))
            return false;
        begin(state);
    }
    state->step.options.fresh = true;
    state->step.options.as_of = state->began;
    EACH_ITEM (sentence, value_get(state->claim.reply, "intro"))
        notice(NOTICE_INFO, "%s", text_or(json_string_value(sentence), ""));
    if (run_measure(&state->step, state->db, done, why))
        return true;
    unlink(state->marker);
    return false;
}

/* Shows the plugin the results of all steps so far, and returns them. */
static result_set *ask_for_more(line *state, const measured *done, failure *why)
{
    value_push(state->steps,
               json_pack("{s:o, s:I}", "state", value_share(value_get(state->claim.reply, "state")),
                         "first_case", (json_int_t)state->reported));
    if (!campaign_load(&state->campaigns, state->db, &(campaign_query){.around = done->sitting},
                       why))
        return NULL;
    result_set *results = report_make(&state->campaigns, state->step.options.gate_margin);
    state->reported = json_array_size(results_list(results, "cases"));
    AUTO_JSON json_t *more = json_pack("{s:b, s:O, s:O, s:f}", "parsed", true, "steps",
                                       state->steps, "report", value_get(results->json, "report"),
                                       "elapsed_s", clock_steady() - state->started_s);
    if (!claim_ask(&state->claim, more, why))
        results_free(&results);
    return results;
}

static int publish_answer(line *state, result_set *results)
{
    const json_t *answer = value_get(state->claim.reply, "answer");
    for (const char *const *list = (const char *[]){"conclusions", "notes", "best", "cases", NULL};
         *list; list++)
        if (value_get(answer, *list)) {
            json_array_clear(results_list(results, *list));
            json_array_extend(results_list(results, *list), value_get(answer, *list));
        }
    if (json_is_array(value_get(answer, "tables")))
        value_set(results->json, "tables", value_share(value_get(answer, "tables")));
    unlink(state->marker);
    int code = job_publish(&state->step, state->claim.given, state->db, results);
    if (code)
        return code;
    return value_get_flag(answer, "failed") ? EXIT_WRONG_RESULTS : publish_gate_code(results);
}

static int run_steps(line *state)
{
    failure why;
    while (json_array_size(state->steps) < MOST_STEPS) {
        CLEANUP(measured_free) measured done = {0};
        if (!measure_step(state, &done, &why))
            return refuse(state, &why);
        if (!value_get(state->claim.reply, "state")) {
            if (done.finished)
                unlink(state->marker);
            json_array_extend(done.notes, state->claim.warnings);
            return run_report(&state->step, state->claim.given, state->db, &done);
        }
        if (!done.finished)
            return EXIT_WRONG_RESULTS;
        AUTO_RESULTS result_set *results = ask_for_more(state, &done, &why);
        if (!results)
            return command_fail(EXIT_WRONG_RESULTS, &why);
        if (value_get(state->claim.reply, "answer"))
            return publish_answer(state, results);
    }
    failure_set(&why, "the plugin %s has no answer after the limit of %d steps",
                plugin_name(state->claim.owner), MOST_STEPS);
    return command_fail(EXIT_WRONG_RESULTS, &why);
}

bool line_run(char **words, char **name, int *code)
{
    failure why;
    CLEANUP(line_free) line current = {.started_s = clock_steady(), .steps = json_array()};
    current.file = text_format("%s.cfg", path_name(*name));
    if (!claim_offer(&current.claim, words, name, &why))
        *code = current.claim.owner ? command_fail(EXIT_USAGE, &why) : 0;
    else if (!current.claim.reply)
        *code = 0;
    else if (value_get(current.claim.given, "print-config"))
        *code = print_config(&current);
    else
        *code = run_steps(&current);
    return current.claim.owner != NULL;
}
