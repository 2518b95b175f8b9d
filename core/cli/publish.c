#include "cli/publish.h"

#include "analysis/report.h"
#include "analysis/results.h"
#include "analysis/tables.h"
#include "base/files.h"
#include "base/status.h"
#include "base/words.h"
#include "cli/display.h"
#include "host/catalog.h"
#include "store/bundle.h"
#include "store/scrub.h"
#include "store/sittings.h"
#include "system/interrupt.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <unistd.h>

bool publish_choose(outputs *list, const arguments *given, const char *fallback, failure *why)
{
    EACH_ITEM (flag, value_get(given, "reporter"))
        if (!outputs_add_flag(list, json_string_value(flag), why))
            return false;
    return list->count || !fallback || outputs_add_flag(list, fallback, why);
}

static json_t *context_for(const output *report, const char *draft)
{
    bool terminal = !report->path && isatty(STDOUT_FILENO);
    const char *no_color = getenv("NO_COLOR");
    json_t *context =
        json_pack("{s:o, s:o, s:b, s:b}", "path", value_text(report->path), "draft",
                  value_text(draft), "terminal", terminal, "color",
                  terminal && !(no_color && *no_color) && !text_equal(getenv("TERM"), "dumb"));
    if (terminal && display_width(STDOUT_FILENO))
        value_set(context, "width", json_integer(display_width(STDOUT_FILENO)));
    return context;
}

static hook_reply render(const output *report, const json_t *context, json_t *results)
{
    if (report->reads_data && !value_get(results, "data"))
        value_set(results, "data", tables_data(results));
    hook_reply reply = plugin_call(
        report->reporter, &(hook_call){"report", report->options, context, .argument = results});
    EACH_ITEM (warning, reply.warnings)
        notice(NOTICE_WARNING, "%s", json_string_value(warning));

    return reply;
}

static int publish_one(const output *report, json_t *results, failure *why)
{
    AUTO_FREE char *draft = report->path ? files_draft_path(report->path) : NULL;
    AUTO_JSON json_t *context = context_for(report, draft);
    AUTO_REPLY hook_reply reply = render(report, context, results);
    if (reply.status != BFW_OK && draft)
        unlink(draft);
    if (reply.status == BFW_SKIPPED) {
        notice(NOTICE_WARNING, "%s is left as it was: %s", text_or(report->path, "standard output"),
               reply.reason);
        return 0;
    }
    if (reply.status != BFW_OK) {
        failure_set(why, "the %s report failed: %s", plugin_name(report->reporter), reply.reason);
        return EXIT_WRONG_RESULTS;
    }
    if (report->path) {
        bool written =
            value_get(reply.answer, "drafted")
                ? files_publish(draft, report->path, why)
                : files_replace(report->path, reply.output.data, reply.output.length, why);
        return written ? 0 : EXIT_WRONG_RESULTS;
    }
    display_clear();
    if (files_write_all(STDOUT_FILENO, reply.output.data, reply.output.length))
        return 0;
    failure_set(why, "cannot write to standard output: %s", strerror(errno));
    return errno == EPIPE ? EXIT_SIGNAL + SIGPIPE : EXIT_WRONG_RESULTS;
}

int publish_results(const outputs *list, json_t *results)
{
    memory_abandon(&(json_t *){json_incref(results)}, sizeof(json_t *));
    int worst = 0;
    interrupt_set_aside(true);
    for (size_t i = 0; i < list->count; i++) {
        failure why;
        int code = publish_one(&list->items[i], results, &why);
        if (code == EXIT_WRONG_RESULTS)
            notice(NOTICE_ERROR, "%s", why.text);
        worst = worst ? worst : code;
    }
    interrupt_set_aside(false);
    return worst;
}

typedef struct bundle_files {
    bundle_file *items;
    size_t count;
} bundle_files;

static void bundle_files_free(bundle_files *files)
{
    for (size_t i = 0; i < files->count; i++) {
        free(files->items[i].name);
        buffer_free(&files->items[i].content);
    }
    free(files->items);
}

/* Takes over the name. */
static buffer *add_file(bundle_files *files, char *name)
{
    APPEND(files->items, files->count, (bundle_file){name});
    return &files->items[files->count - 1].content;
}

static char *safe_name(const char *text)
{
    char *name = text_slice(text, 80);
    for (char *at = name; *at; at++)
        if (!strchr("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.", *at) ||
            (at == name && *at == '.'))
            *at = '_';
    return name;
}

/* The files of each name's newest sitting, and the command that repeats it. */
static void add_configurations(bundle_files *files, store *db, buffer *readme)
{
    AUTO_JSON json_t *sittings = store_sittings(db), *seen = json_object();
    EACH_ITEM (one, sittings) {
        AUTO_FREE char *name = safe_name(text_or(value_get_text(one, "name"), ""));
        AUTO_JSON json_t *as_run =
            value_get(seen, name) ? NULL : store_config(db, value_get_text(one, "id"));
        if (!as_run)
            continue;
        json_t *written = value_map_at(seen, name);
        AUTO_JSON json_t *words = json_pack("[so]", "bfw", value_share(value_get(one, "kind")));
        EACH_MEMBER (path, text, value_get(as_run, "files")) {
            AUTO_FREE char *file = safe_name(path_name(path));
            if (value_get(written, file))
                continue;
            buffer_text(add_file(files, text_format("config/%s/%s", name, file)),
                        json_string_value(text));
            if (!json_object_size(written)) {
                value_push(words, value_text("-c"));
                value_push(words, value_text(files->items[files->count - 1].name));
            }
            value_set(written, file, json_true());
        }
        EACH_ITEM (assignment, value_get(as_run, "sets")) {
            value_push(words, value_text("--set"));
            value_push(words, value_share(assignment));
        }
        if (value_get(as_run, "range"))
            value_push(words, value_format("--range=%s", value_get_text(as_run, "range")));
        EACH_ITEM (axis, value_get(value_get(one, "settings"), "over"))
            value_push(words, value_format("--over=%s", json_string_value(axis)));
        AUTO_FREE char *line = words_quote(words);
        buffer_format(readme, "To repeat %s: %s\n", name, line);
    }
}

static bool add_reports(bundle_files *files, store *db, failure *why)
{
    static const char *const reports[][2] = {
        {"table", "report.txt"}, {"json", "report.json"}, {"html", "report.html"}};
    CLEANUP(campaign_list_free) campaign_list campaigns = {0};
    if (!campaign_load(&campaigns, db, &(campaign_query){0}, why))
        return false;
    if (!campaigns.count)
        return FAIL(why, "there are no such results to bundle; `bfw history` lists them");
    AUTO_JSON json_t *results = report_make(&campaigns, NAN);
    CLEANUP(outputs_free) outputs list = {0};
    for (size_t i = 0; i < LENGTH(reports); i++) {
        if (!outputs_add_flag(&list, reports[i][0], why))
            return false;
        AUTO_REPLY hook_reply reply = render(&list.items[i], NULL, results);
        if (reply.status != BFW_OK)
            return FAIL(why, "the %s report failed: %s", reports[i][0], reply.reason);
        *add_file(files, text_format("reports/%s", reports[i][1])) = reply.output;
        reply.output = (buffer){0};
    }
    return true;
}

bool publish_bundle(const char *path, store *db, const char *name, const char *label, failure *why)
{
    AUTO_STORE store *clean = scrub_copy(db, name, label, why);
    CLEANUP(bundle_files_free) bundle_files files = {0};
    if (!clean || !add_reports(&files, clean, why))
        return false;
    AUTO_BUFFER buffer readme = {0};
    buffer_text(&readme, "Benchmark results from bfw. reports/ is ready to read, config/ holds the "
                         "configurations as they\n"
                         "were run, and data/ holds every machine, fingerprint, run, record and "
                         "log as JSON lines.\n\n"
                         "To check: bfw verify FILE, or unpack it and run sha256sum -c SHA256SUMS\n"
                         "To read: bfw report -i FILE\n");
    add_configurations(&files, clean, &readme);
    buffer_text(add_file(&files, text_copy("README.txt")), readme.data);
    return bundle_write(path, clean, files.items, files.count, why);
}

int publish_gate_code(const json_t *results)
{
    const char *outcome = value_get_text(value_get(results, "report"), "gate");
    return text_equal(outcome, "fail")           ? EXIT_GATE_FAILED
           : text_equal(outcome, "inconclusive") ? EXIT_GATE_OPEN
                                                 : 0;
}

int publish_exit_code(const json_t *results, bool pending_is_wrong)
{
    const json_t *cases = results_list(results, "cases");
    bool wrong = false, measured = !json_array_size(cases);
    EACH_ITEM (reported, cases) {
        int status = status_from_name(value_get_text(reported, "status"));
        wrong |=
            status == BFW_FAILED || status == BFW_INVALID || status == BFW_TIMEOUT ||
            (pending_is_wrong && (status == BFW_PENDING || !value_get_flag(reported, "finished")));
        measured |= json_array_size(value_get(reported, "series")) > 0;
    }
    /* A bisection steps around the values that do not work. */
    if (json_array_size(results_list(results, "first_bad")))
        wrong = false;
    EACH_ITEM (found, results_list(results, "first_bad"))
        wrong |= text_equal(value_get_text(found, "outcome"), "unfinished");
    int gate_code = publish_gate_code(results);
    return gate_code != EXIT_GATE_FAILED && (wrong || !measured) ? EXIT_WRONG_RESULTS : gate_code;
}
