#include "cli/publish.h"

#include "base/files.h"
#include "cli/display.h"
#include "report/tables.h"
#include "system/interrupt.h"

#include <errno.h>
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

hook_reply publish_render(const output *report, const json_t *context, result_set *results)
{
    if (report->reads_data && !value_get(results->json, "data"))
        value_set(results->json, "data", tables_data(results));
    hook_reply reply =
        plugin_call(report->reporter,
                    &(hook_call){HOOK_REPORT, report->options, context, .argument = results->json});
    EACH_ITEM (warning, reply.warnings)
        notice(NOTICE_WARNING, "%s", json_string_value(warning));

    return reply;
}

static int publish_one(const output *report, result_set *results, failure *why)
{
    AUTO_FREE char *draft = report->path ? files_draft_path(report->path) : NULL;
    AUTO_JSON json_t *context = context_for(report, draft);
    AUTO_REPLY hook_reply reply = publish_render(report, context, results);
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
        bool written = reply.answer.drafted ? files_publish(draft, report->path, why)
                                            : files_replace(report->path, reply.output.data,
                                                            reply.output.length, why);
        return written ? 0 : EXIT_WRONG_RESULTS;
    }
    display_clear();
    if (files_write_all(STDOUT_FILENO, reply.output.data, reply.output.length))
        return 0;
    failure_set(why, "cannot write to standard output: %s", strerror(errno));
    return errno == EPIPE ? EXIT_SIGNAL + SIGPIPE : EXIT_WRONG_RESULTS;
}

/* Such a report omits a case that went wrong, or shows its last figures like any others. */
static void tell_wrong_cases(const result_set *results)
{
    AUTO_JSON json_t *counts = json_object();
    EACH_ITEM (reported, results_list(results, "cases")) {
        const char *status = text_or(value_get_text(reported, "status"), "ok");
        if (!text_equal(status, "ok") && !text_equal(status, "skipped") &&
            !text_equal(status, "pending"))
            value_set(counts, status, json_integer(value_get_integer(counts, status) + 1));
    }
    AUTO_BUFFER buffer told = {0};
    EACH_MEMBER (status, count, counts) {
        buffer_separate(&told, ", ");
        buffer_format(&told, "%lld %s", json_integer_value(count), status);
    }
    if (told.length)
        notice(NOTICE_ERROR, "some cases went wrong (%s); `-r table` says why", buffer_view(&told));
}

/* A sheet or an engine's own rows have no place for what casts doubt on their figures. */
static void tell_unshown_notes(const outputs *list, const result_set *results)
{
    bool shown = text_equal(value_get_text(results->json, "view"), "classic");
    EACH_OF (const output, report, list->items, list->count)
        shown |= report->shows_notes;
    EACH_ITEM (note, shown ? NULL : results_list(results, "notes"))
        if (!value_has_text(results->told_notes, json_string_value(note)))
            notice(NOTICE_INFO, "%s", json_string_value(note));
    if (!shown)
        tell_wrong_cases(results);
}

int publish_results(const outputs *list, result_set *results)
{
    int worst = 0;
    interrupt_set_aside(true);
    for (size_t i = 0; i < list->count; i++) {
        failure why;
        int code = publish_one(&list->items[i], results, &why);
        if (code == EXIT_WRONG_RESULTS)
            notice(NOTICE_ERROR, "%s", why.text);
        worst = worst ? worst : code;
    }
    tell_unshown_notes(list, results);
    interrupt_set_aside(false);
    return worst;
}

int publish_gate_code(const result_set *results)
{
    static const int codes[] = {
        [GATE_PASS] = 0, [GATE_INCONCLUSIVE] = EXIT_GATE_OPEN, [GATE_FAIL] = EXIT_GATE_FAILED};
    return codes[results->gate];
}

int publish_exit_code(const result_set *results, bool pending_is_wrong)
{
    bool wrong = results->has_wrong || (pending_is_wrong && results->has_pending) ||
                 (results->has_cases && !results->has_figures);
    return wrong && results->gate != GATE_FAIL ? EXIT_WRONG_RESULTS : publish_gate_code(results);
}
