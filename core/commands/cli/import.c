/* bfw import */
#include "base/files.h"
#include "base/notice.h"
#include "cli/commands.h"
#include "cli/inputs.h"

int command_import(const arguments *given)
{
    failure why;
    AUTO_JSON json_t *names = inputs_named(given, true);
    const char *path = inputs_store_path(given);
    if (!json_array_size(names)) {
        failure_set(&why, "usage: bfw import INPUT...");
        return command_fail(EXIT_USAGE, &why);
    }
    AUTO_STORE store *db = NULL;
    size_t imported = 0;
    EACH_ITEM (item, names) {
        const char *name = json_string_value(item);
        CLEANUP(input_close) input one = {0};
        size_t new_runs = 0;
        failure cause;
        /* Even opening the store a second time would drop SQLite's locks on it. */
        bool itself = path_exists(name) && path_same(name, path),
             opened = itself || input_open(&one, name, &cause);
        if (opened && !db && !(db = store_open_writer(path, &why)))
            return command_fail(EXIT_USAGE, &why);
        if (opened &&
            (itself || input_import(&one, db, value_get_text(given, "name"), &new_runs, &cause))) {
            notice(NOTICE_INFO, "%s: %zu new run%s", name, new_runs, text_plural(new_runs));
            imported++;
        } else {
            notice(NOTICE_ERROR, "%s", cause.text);
        }
    }
    return !imported ? EXIT_USAGE : imported < json_array_size(names) ? EXIT_WRONG_RESULTS : 0;
}
