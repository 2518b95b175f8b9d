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

static void line_free(line *in)
{
    campaign_list_free(&in->campaigns);
    json_decref(in->steps);
    free(in->marker);
    free(in->file);
    store_close(&in->db);
    job_free(&in->step);
    claim_free(&in->claim);
}

/* Nobody has seen this configuration, so its line numbers would only puzzle. */
static int refuse(const line *in, const failure *why)
{
    size_t length = strlen(in->file);
    const char *rest = why->text;
    if (text_starts(rest, in->file) && rest[length] == ':') {
        rest += length;
        rest += strspn(rest, ":0123456789");
        rest += *rest == ' ';
    }
    notice(NOTICE_ERROR, "%s", rest);
    return EXIT_USAGE;
}

static bool read_step(line *in, const char *text, failure *why)
{
    const json_t *reply = in->claim.reply;
    if (!json_is_object(value_get(reply, "config")))
        return FAIL(why, "the plugin %s claims this line, but gives no configuration for it",
                    plugin_name(in->claim.owner));
    bool tunes = text_equal(value_get_text(reply, "command"), "tune");
    job_free(&in->step);
    bool usable = job_read_text(&in->step, in->claim.given, tunes ? SITTING_TUNE : SITTING_RUN,
                                in->file, text, why);
    in->step.strict = !json_array_size(in->steps);
    return usable && run_check(&in->step, why);
}

static int print_config(line *in)
{
    failure why;
    AUTO_FREE char *text = config_text_of(value_get(in->claim.reply, "config"));
    if (!read_step(in, text, &why))
        return refuse(in, &why);
    AUTO_FREE char *whole = config_text_with(in->file, text, in->step.plan.sets, &why);
    if (!whole)
        return refuse(in, &why);
    printf("# bfw %s -c FILE\n%s", sitting_kind_name(in->step.options.kind), whole);
    return 0;
}

/* The same line on the same store, however it is reported. */
static char *marker_path(const line *in)
{
    AUTO_JSON json_t *chosen = value_copy_map(in->claim.given);
    for (const char *const *name = (const char *[]){"store", "reporter", "bundle", "label", "fresh",
                                                    "quiet", "verbose", NULL};
         *name; name++)
        json_object_del(chosen, *name);
    AUTO_FREE char *store_path = path_absolute(in->step.store_path);
    AUTO_JSON json_t *identity =
        json_pack("[oOO]", value_text(store_path), in->claim.words, chosen);
    AUTO_FREE char *text = value_dump(identity, VALUE_SORTED);
    return cache_path("unfinished", identifier_of_text(text).hex);
}

/* Without its marker a line is measured again, which is always safe. */
static void begin(line *in)
{
    in->marker = marker_path(in);
    AUTO_FREE char *earlier = files_read_small(in->marker), *directory = path_directory(in->marker);
    if (earlier && !in->step.options.fresh && text_to_integer(earlier, &in->began) &&
        in->began > 0 && in->began < store_stamp(in->db)) {
        notice(NOTICE_INFO, "this line was interrupted, and goes on; --fresh starts it again");
        return;
    }
    in->began = store_stamp(in->db);
    AUTO_FREE char *text = text_format("%lld\n", (long long)in->began);
    failure why;
    if (!files_make_directory(directory, &why) ||
        !files_replace(in->marker, text, strlen(text), &why))
        notice(NOTICE_DETAIL, "if it is interrupted, this line will start again: %s", why.text);
}

static bool measure_step(line *in, measured *done, failure *why)
{
    AUTO_FREE char *text = config_text_of(value_get(in->claim.reply, "config"));
    if (!read_step(in, text, why))
        return false;
    if (!in->db) {
        if (!(in->db = run_open_store(in->step.store_path, why)))
            return false;
        begin(in);
    }
    in->step.options.fresh = true;
    in->step.options.as_of = in->began;
    EACH_ITEM (sentence, value_get(in->claim.reply, "intro"))
        notice(NOTICE_INFO, "%s", text_or(json_string_value(sentence), ""));
    if (run_measure(&in->step, in->db, done, why))
        return true;
    unlink(in->marker);
    return false;
}

/* Shows the plugin the results of all steps so far, and returns them. */
static result_set *ask_for_more(line *in, const measured *done, failure *why)
{
    value_push(in->steps,
               json_pack("{s:o, s:I}", "state", value_share(value_get(in->claim.reply, "state")),
                         "first_case", (json_int_t)in->reported));
    if (!campaign_load(&in->campaigns, in->db, &(campaign_query){.around = done->sitting}, why))
        return NULL;
    result_set *results = report_make(&in->campaigns, in->step.options.gate_margin);
    in->reported = json_array_size(results_list(results, "cases"));
    AUTO_JSON json_t *more =
        json_pack("{s:b, s:O, s:O, s:f}", "parsed", true, "steps", in->steps, "report",
                  value_get(results->json, "report"), "elapsed_s", clock_steady() - in->started_s);
    if (!claim_ask(&in->claim, more, why))
        results_free(&results);
    return results;
}

static int publish_answer(line *in, result_set *results)
{
    const json_t *answer = value_get(in->claim.reply, "answer");
    for (const char *const *list = (const char *[]){"conclusions", "notes", "best", "cases", NULL};
         *list; list++)
        if (value_get(answer, *list)) {
            json_array_clear(results_list(results, *list));
            json_array_extend(results_list(results, *list), value_get(answer, *list));
        }
    if (json_is_array(value_get(answer, "tables")))
        value_set(results->json, "tables", value_share(value_get(answer, "tables")));
    unlink(in->marker);
    int code = job_publish(&in->step, in->claim.given, in->db, results);
    if (code)
        return code;
    return value_get_flag(answer, "failed") ? EXIT_WRONG_RESULTS : publish_gate_code(results);
}

static int run_steps(line *in)
{
    failure why;
    while (json_array_size(in->steps) < MOST_STEPS) {
        CLEANUP(measured_free) measured done = {0};
        if (!measure_step(in, &done, &why))
            return refuse(in, &why);
        bool is_last = !value_get(in->claim.reply, "state");
        if (is_last && done.finished)
            unlink(in->marker);
        if (is_last)
            return run_report(&in->step, in->claim.given, in->db, &done);
        if (!done.finished)
            return EXIT_WRONG_RESULTS;
        AUTO_RESULTS result_set *results = ask_for_more(in, &done, &why);
        if (!results)
            return command_fail(EXIT_WRONG_RESULTS, &why);
        if (value_get(in->claim.reply, "answer"))
            return publish_answer(in, results);
    }
    failure_set(&why, "the plugin %s has no answer after the limit of %d steps",
                plugin_name(in->claim.owner), MOST_STEPS);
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
