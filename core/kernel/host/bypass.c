#include "host/bypass.h"

#include "base/files.h"
#include "host/python_imports.h"
#include "system/build.h"
#include "system/executable.h"
#include "system/git.h"
#include "system/snapshot.h"

/* As when PATH names the wrong directory of the build, and an installed copy steps in. */
static void check_built_namesake(const bfw_host *host, const char *program, const char *directory,
                                 const char *root)
{
    if (build_contains(root, program))
        return;
    for (const char *const *below = (const char *const[]){"", "/bin", NULL}; *below; below++) {
        AUTO_FREE char *built = text_format("%s%s/%s", directory, *below, path_name(program));
        if (path_is_file(built) && !path_same(built, program))
            host->warn(host, host->format("%s runs, and not the build's own ${build.dir}%s/%s",
                                          program, *below, path_name(program)));
    }
}

/* As after `make install` or `pip install .`, where the last build replaces the others. The
 * checkout's scripts are left out, since their author may save one while a build runs. */
static void check_installed(const bfw_host *host, const program_files *files, const char *top,
                            const char *root)
{
    AUTO_JSON json_t *named = programs_all(files), *paths = json_copy(files->packages);
    EACH_ITEM (item, named) {
        AUTO_FREE char *real = realpath(json_string_value(item), NULL);
        if (real && (!top || !path_is_below(real, top) || executable_is_machine_code(real)))
            value_push(paths, value_share(item));
    }
    json_array_extend(paths, files->libraries);
    json_array_extend(paths, files->named_libraries);
    const char *installed = build_find_installed(root, paths);
    if (installed)
        host->warn(host, host->format("%s changed during a build, so every ref may run what was "
                                      "built last; have the steps install into ${build.dir}",
                                      installed));
}

void bypass_warn(const bfw_host *host, const program_files *files, const program_place *place,
                 const json_t *build)
{
    const json_t *asked = value_get(current_hook.params, "build");
    const char *directory = value_get_text(build, "dir"),
               *ref = text_or(value_get_text(asked, "ref"), ".");
    failure reported; /* when the build was located */
    const char *top =
        value_get_text(snapshot_take(value_get_text(asked, "source"), ref, &reported), "top");
    AUTO_FREE char *root = path_directory(directory);
    const char *ambiguity = top && !text_equal(ref, ".") ? git_ambiguity(top, ref) : NULL;
    if (ambiguity)
        host->warn(host, ambiguity);
    check_built_namesake(host, files->program, directory, root);
    check_installed(host, files, top, root);
    python_imports_warn(host, files, place, text_equal(ref, ".") ? NULL : top, root);
}
