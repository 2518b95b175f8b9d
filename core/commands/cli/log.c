/* The commands on one run: bfw log and bfw exclude. */
#include "base/files.h"
#include "base/notice.h"
#include "base/units.h"
#include "base/words.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "store/runs.h"

#include <stdio.h>

static void add_field(buffer *out, const char *title, const char *text)
{
    if (text && *text)
        buffer_format(out, "%-12s %s\n", title, text);
}

static void add_stream(buffer *out, const char *title, const char *text)
{
    if (text)
        buffer_format(out, "\n--- %s ---\n%s%s", title, text, text_ends(text, "\n") ? "" : "\n");
}

int command_log(const arguments *given)
{
    failure why;
    AUTO_JSON json_t *inputs = inputs_named(given, false);
    AUTO_STORE store *db = inputs_read(inputs, given, &why);
    const char *wanted = value_text_at(value_get(given, ""), 0);
    AUTO_JSON json_t *row = db ? store_find_run(db, wanted, &why) : NULL;
    if (!row)
        return command_fail(EXIT_USAGE, &why);
    if (!wanted && text_equal(value_get_text(row, "status"), "ok"))
        notice(NOTICE_INFO, "no run went wrong; this is the last one");
    const json_t *invocation = value_get(row, "invocation");
    AUTO_JSON json_t *assignments = json_array();
    EACH_MEMBER (name, value, value_get(invocation, "env"))
        value_push(assignments, value_format("%s=%s", name, text_or(json_string_value(value), "")));
    AUTO_FREE char *line = words_quote(value_get(invocation, "command")),
                   *environment = words_quote(assignments);
    AUTO_BUFFER buffer out = {0};
    add_field(&out, "run", value_get_text(row, "id"));
    add_field(&out, "case", value_get_text(invocation, "title"));
    for (const char *const *key = (const char *[]){"role", "started", "status", "reason", NULL};
         *key; key++)
        add_field(&out, *key, value_get_text(row, *key));
    add_field(&out, "took",
              value_get(row, "wall_s")
                  ? units_show_duration(value_get_number(row, "wall_s", 0)).text
                  : NULL);
    EACH_ITEM (warning, value_get(row, "warnings"))
        add_field(&out, "warning", json_string_value(warning));
    add_field(&out, "directory", value_get_text(invocation, "cwd"));
    add_field(&out, "environment", environment);
    add_field(&out, "command", line);
    add_stream(&out, "standard output", value_get_text(row, "stdout"));
    add_stream(&out, "standard error", value_get_text(row, "stderr"));
    AUTO_FREE char *lines = text_replace(buffer_view(&out), "\r\n", "\n", false),
                   *safe = text_printable(lines, true);
    fputs(safe, stdout);
    return 0;
}

int command_exclude(const arguments *given)
{
    failure why;
    const char *path = inputs_store_path(given);
    AUTO_STORE store *db =
        path_exists(path) ? store_open_writer(path, &why) : store_open_reader(path, &why);
    AUTO_JSON json_t *row =
        db ? store_find_run(db, value_text_at(value_get(given, ""), 0), &why) : NULL;
    bool undo = value_get_flag(given, "undo");
    if (!row)
        return command_fail(EXIT_USAGE, &why);
    if (!store_exclude(db, value_get_text(row, "id"), !undo, &why))
        return command_fail(EXIT_WRONG_RESULTS, &why);
    notice(NOTICE_INFO, "the run %s %s", value_get_text(row, "id"),
           undo ? "counts again" : "is left out of the statistics, and reports say so");
    return 0;
}
