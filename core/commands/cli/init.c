/* bfw init */
#include "base/files.h"
#include "base/notice.h"
#include "base/words.h"
#include "cli/commands.h"
#include "cli/job.h"

#define DEFAULT_EXAMPLE "command-ab"

/* An example's opening comment shows how to start it, with the settings that it needs. */
static char *first_command(const char *content, const char *file)
{
    const char *line = strstr(content, "\n#   bfw ");
    if (!line)
        return text_format("bfw -c %s", file);
    line += strspn(line, "\n# ");
    return text_slice(line, strcspn(line, "\n"));
}

int command_init(const arguments *given)
{
    failure why;
    const char *chosen = value_text_at(value_get(given, ""), 0),
               *name = text_or(chosen, DEFAULT_EXAMPLE);
    AUTO_FREE char *example = job_find_example(name);
    AUTO_JSON json_t *names = job_example_names();
    if (!example) {
        words_unknown(&why, NULL, "example", name, names);
        return command_fail(EXIT_USAGE, &why);
    }
    const char *target = path_name(example);
    if (path_exists(target)) {
        failure_set(&why, "%s exists already; move it away first", target);
        return command_fail(EXIT_USAGE, &why);
    }
    AUTO_BUFFER buffer content = {0};
    if (!files_read(example, SIZE_MAX, &content, &why) ||
        !files_replace(target, content.data, content.length, &why))
        return command_fail(EXIT_WRONG_RESULTS, &why);
    AUTO_FREE char *next = first_command(buffer_view(&content), target);
    notice(NOTICE_INFO, "wrote %s; edit it, and run `%s`", target, next);
    AUTO_FREE char *listed = words_join(names, ", ");
    if (!chosen)
        notice(NOTICE_INFO, "the examples are: %s", listed);
    return 0;
}
