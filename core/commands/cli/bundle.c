/* bfw bundle and bfw verify */
#include "bundle/bundle.h"
#include "base/files.h"
#include "cli/bundling.h"
#include "cli/commands.h"
#include "cli/inputs.h"

#include <stdio.h>

int command_bundle(const arguments *given)
{
    failure why;
    const char *path = value_text_at(value_get(given, ""), 0);
    AUTO_JSON json_t *inputs = inputs_named(given, false);
    AUTO_STORE store *db = bundle_check_path(path, &why) ? inputs_read(inputs, given, &why) : NULL;
    if (!db)
        return command_fail(EXIT_USAGE, &why);
    return bundling_write(path, db, value_get_text(given, "name"), value_get_text(given, "label"),
                          &why)
               ? 0
               : command_fail(EXIT_WRONG_RESULTS, &why);
}

int command_verify(const arguments *given)
{
    failure why;
    const char *path = value_text_at(value_get(given, ""), 0);
    AUTO_JSON json_t *problems = json_array();
    size_t file_count;
    if (!bundle_verify(text_equal(path, "-") ? "/dev/stdin" : path, problems, &file_count, &why))
        return command_fail(EXIT_USAGE, &why);
    EACH_ITEM (problem, problems) {
        AUTO_FREE char *safe = text_printable(json_string_value(problem), false);
        puts(safe);
    }
    if (json_array_size(problems)) {
        failure_set(&why, "%s fails its check; get a fresh copy", path);
        return command_fail(EXIT_WRONG_RESULTS, &why);
    }
    printf("%s: all %zu files are intact\n", path, file_count);
    return 0;
}
