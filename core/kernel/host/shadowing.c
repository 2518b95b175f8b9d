#include "host/shadowing.h"

#include "base/files.h"
#include "host/services.h"
#include "system/executable.h"

/* The loader prefers that variable to a program's own path, so two builds may run the same code. */
static void check_library_path(const bfw_host *host, const program_files *files,
                               const program_place *place)
{
    if (!value_get(place->variables, "LD_LIBRARY_PATH") ||
        value_get(value_get(current_hook.context, "case_env"), "LD_LIBRARY_PATH"))
        return;
    AUTO_JSON json_t *programs = programs_all(files);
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

void shadowing_warn(const bfw_host *host, const program_files *files, const program_place *place)
{
    check_library_path(host, files, place);
    check_namesake(host, value_text_at(place->line, 0), place->directory);
    check_namesake(host, value_text_at(value_get(current_hook.params, "before"), 0),
                   place->directory);
    if (place->prefix_length)
        check_namesake(host, value_text_at(place->line, place->prefix_length), place->directory);
}
