/* The host table's ways to say what a case is: its fingerprint and its command. */
#include "host/bypass.h"
#include "host/services.h"
#include "host/shadowing.h"
#include "system/programs.h"

static void fingerprint(const bfw_host *host, const char *part, const char *value)
{
    (void)host;
    if (part && value)
        fingerprint_add_part(hook_map(&current_hook.answer.fingerprint), part, value);
}

static int32_t fingerprint_one(const bfw_host *host, const char *part, const char *path,
                               uint32_t how)
{
    identifier print;
    failure why;
    hook_set_waiting(true);
    bool known =
        fingerprint_file(text_or(path, ""), how == BFW_BY_STAT ? PRINT_STAT : PRINT_CONTENT,
                         hook_map(&current_hook.answer.watched), &print, &why);
    hook_set_waiting(false);
    if (!known)
        return hook_stop(BFW_FAILED, why.text);
    fingerprint(host, part, print.hex);
    return BFW_OK;
}

static bool fingerprint_part(const char *part, const json_t *paths, failure *why)
{
    identifier print;
    if (!json_array_size(paths))
        return true;
    if (!fingerprint_contents(paths, hook_map(&current_hook.answer.watched), &print, why))
        return false;
    fingerprint(NULL, part, print.hex);
    return true;
}

static bool fingerprint_files(const program_files *files, failure *why)
{
    hook_answer *answer = &current_hook.answer;
    AUTO_JSON json_t *program = json_pack("[o]", value_text(files->program));
    if (!fingerprint_part("program", program, why) ||
        !fingerprint_part("libraries", files->libraries, why) ||
        !fingerprint_part("scripts", files->scripts, why))
        return false;
    programs_add_parts(files, answer->fingerprint, answer->watched);
    json_array_extend(hook_list(&answer->unseen), files->interpreters);
    return true;
}

static int32_t fingerprint_program(const bfw_host *host, const char *const *argv,
                                   const char **found)
{
    const json_t *context = current_hook.context, *build = value_get(context, "build");
    if (found)
        *found = NULL;
    if (build && !value_get_flag(build, "ready"))
        return hook_stop(BFW_PENDING, "not built yet");
    failure why;
    hook_set_waiting(true);
    AUTO_PROGRAMS program_files files;
    AUTO_JSON json_t *line = json_array(), *words = value_words(argv);
    json_array_extend(line, value_get(current_hook.params, "wrap"));
    json_array_extend(line, words);
    program_place place = {value_get(context, "env"), value_get_text(current_hook.params, "cwd"),
                           value_get_text(context, "work"), line,
                           json_array_size(line) - json_array_size(words)};
    bool known = programs_find(&files, argv, &place, &why) && fingerprint_files(&files, &why);
    if (known)
        shadowing_warn(host, &files, &place);
    if (known && value_get_text(build, "dir"))
        bypass_warn(host, &files, &place, build);
    hook_set_waiting(false);
    if (known && found)
        *found = arena_keep(text_copy(files.program));
    return known ? BFW_OK : hook_stop(BFW_FAILED, why.text);
}

static void show_command(const bfw_host *host, const char *const *argv)
{
    (void)host;
    value_replace(&current_hook.answer.command, value_words(argv));
}

void services_add_identity(bfw_host *host)
{
    host->fingerprint = fingerprint;
    host->fingerprint_file = fingerprint_one;
    host->fingerprint_program = fingerprint_program;
    host->show_command = show_command;
}
