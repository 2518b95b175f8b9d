/* The host table's ways to say what a case is: its fingerprint and its command. */
#include "base/files.h"
#include "base/words.h"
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

/* As when PATH names the wrong directory of the build, and an installed copy steps in. */
static void check_built_namesake(const bfw_host *host, const char *program, const json_t *build)
{
    const char *directory = value_get_text(build, "dir");
    AUTO_FREE char *root = directory ? path_directory(directory) : NULL;
    if (!root || strstr(program, root))
        return;
    for (const char *const *below = (const char *const[]){"", "/bin", NULL}; *below; below++) {
        AUTO_FREE char *built = text_format("%s%s/%s", directory, *below, path_name(program));
        if (path_is_file(built) && !path_same(built, program))
            host->warn(host, host->format("%s runs, and not the build's own ${build.dir}%s/%s",
                                          program, *below, path_name(program)));
    }
}

/* Python looks for modules beside its script first, or in the working directory if it has none.
 * Returns that directory, or NULL if `words` do not start Python so. */
static char *first_import_directory(const json_t *words, const char *cwd, const char **script)
{
    bool in_python = false;
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *word = text_or(value_text_at(words, i), "");
        if (!in_python) {
            in_python = text_starts(path_name(word), "python") && !strchr(word, '=');
        } else if (text_equal(word, "-P") || text_equal(word, "-I")) {
            return NULL;
        } else if (text_equal(word, "-m") || text_equal(word, "-c")) {
            return realpath(cwd, NULL);
        } else if (text_ends(word, ".py")) {
            AUTO_FREE char *path = path_join(cwd, word), *real = realpath(path, NULL);
            *script = path_name(word);
            return real ? path_directory(real) : NULL;
        }
    }
    return NULL;
}

static bool has_module(const char *directory, const char *name)
{
    AUTO_FREE char *path =
        text_format("%s/%s%s", directory, name, text_ends(name, ".py") ? "" : "/__init__.py");
    return !text_equal(name, "setup.py") && !text_equal(name, "conftest.py") && path_is_file(path);
}

/* Started in the checkout, Python imports the working tree's package for every ref. */
static void check_built_modules(const bfw_host *host, const program_files *files,
                                const program_place *place, const json_t *build)
{
    const char *directory = value_get_text(build, "dir"), *script = NULL,
               *search = value_get_text(place->variables, "PYTHONPATH");
    if (!directory || value_get(place->variables, "PYTHONSAFEPATH"))
        return;
    AUTO_FREE char *root = path_directory(directory), *real_root = realpath(root, NULL),
                   *first =
                       first_import_directory(place->line, text_or(place->directory, "."), &script);
    if (!first || !real_root || path_is_below(first, real_root))
        return;
    EACH_ITEM (word, place->line)
        if (text_starts(text_or(json_string_value(word), ""), "PYTHONPATH="))
            search = strchr(json_string_value(word), '=') + 1;
    AUTO_JSON json_t *later = words_split(text_or(search, ""), ":"), *names = files_list(first);
    json_array_extend(later, files->packages);
    EACH_ITEM (item, later) {
        const char *built = json_string_value(item);
        EACH_ITEM (entry, strstr(built, root) || strstr(built, real_root) ? names : NULL) {
            const char *name = json_string_value(entry);
            if (text_equal(name, script) || !has_module(first, name) || !has_module(built, name))
                continue;
            host->warn(host, host->format("Python finds %s in %s before the build's own; run it "
                                          "with -P, or from ${build.source}",
                                          name, first));
            return;
        }
    }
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
        check_built_namesake(host, files.program, build);
        check_built_modules(host, &files, &place, build);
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
