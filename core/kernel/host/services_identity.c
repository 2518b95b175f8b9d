/* The host table's ways to say what a case is: its fingerprint and its command. */
#include "base/files.h"
#include "host/bypass.h"
#include "host/services.h"
#include "system/executable.h"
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

/* The loader prefers that variable to a program's own path, so two builds may run the same code. */
static void check_library_path(const bfw_host *host, const program_files *files,
                               const program_place *place)
{
    if (!value_get(place->variables, "LD_LIBRARY_PATH") ||
        value_get(value_get(current_hook.context, "case_env"), "LD_LIBRARY_PATH"))
        return;
    AUTO_JSON json_t *programs = json_copy(files->named);
    value_push(programs, value_text(files->program));
    json_array_extend(programs, files->scripts);
    EACH_ITEM (program, programs) {
        const char *path = json_string_value(program);
        AUTO_FREE char *library =
            executable_displaced_library(path, place->variables, place->directory);
        if (library)
            host->warn(host, host->format("your shell's LD_LIBRARY_PATH makes %s load %s in place "
                                          "of its own library; unset it, or set it in `env` if "
                                          "that is meant",
                                          path_name(path), library));
    }
}

/* A shell would take the one in `cwd`, while process_find() prefers the current directory's. */
static void check_namesake(const bfw_host *host, const char *name, const char *cwd)
{
    if (!cwd || !name || *name == '/' || !strchr(name, '/'))
        return;
    AUTO_FREE char *namesake = path_join(cwd, name);
    if (path_is_file(name) && path_is_file(namesake) && !path_same(name, namesake))
        host->warn(host,
                   host->format("%s runs from the current directory, and not from `cwd`, which "
                                "has one too; write the path in full to choose",
                                name));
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
    if (known) {
        check_library_path(host, &files, &place);
        if (value_get_text(build, "dir"))
            bypass_warn(host, &files, &place, build);
        check_namesake(host, value_text_at(line, 0), place.directory);
        check_namesake(host, value_text_at(value_get(current_hook.params, "before"), 0),
                       place.directory);
        if (place.prefix_length)
            check_namesake(host, argv[0], place.directory);
    }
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
