#include "system/build.h"

#include "base/digest.h"
#include "base/files.h"
#include "base/notice.h"
#include "base/status.h"
#include "base/words.h"
#include "system/ages.h"
#include "system/cache.h"
#include "system/environment.h"
#include "system/fingerprint.h"
#include "system/interrupt.h"
#include "system/machine.h"
#include "system/process.h"
#include "system/programs.h"
#include "system/snapshot.h"

#include <fnmatch.h>
#include <sys/stat.h>

#define NO_FILES "/dev/null" /* as a directory, it holds nothing */

/* The compilers' variables: those that release 1.0 counted, and the rest. */
static const char *const FIRST_VARIABLES[] = {"CC", "CXX", "CFLAGS", "CXXFLAGS", "LDFLAGS", NULL};
static const char *const LATER_VARIABLES[] = {
    "CPPFLAGS", "CPATH",    "*_INCLUDE_PATH", "LIBRARY_PATH", "LDLIBS",  "PKG_CONFIG_PATH",
    "CMAKE_*",  "CUDA*CXX", "CUDAFLAGS",      "CUDAARCHS",    "NVCC*",   "HIPCXX",
    "HIPFLAGS", "FC",       "FFLAGS",         "RUSTFLAGS",    "GOFLAGS", NULL};

static json_t *tried_builds; /* by root: why it failed, or null */

/* A build of release 1.0 has no list of its tools, and stands while none is newer than it. */
static bool is_ready(const char *root, const json_t *tools)
{
    AUTO_FREE char *marker = path_join(root, "complete"), *list = path_join(root, "tools"),
                   *built_with = files_read_small(list);
    struct stat built, tool;
    if (stat(marker, &built) != 0)
        return false;
    if (built_with)
        return text_equal(built_with, value_get_text(tools, "print"));
    EACH_MEMBER (path, known, value_get(tools, "files"))
        if (stat(path, &tool) != 0 || tool.st_ctime > built.st_mtime)
            return false;
    return !value_get_flag(tools, "has_later_variables");
}

static void add_step_tools(const json_t *step, const json_t *variables, json_t *parts,
                           json_t *files)
{
    AUTO_FREE const char **argv = value_to_words(step);
    AUTO_PROGRAMS program_files found;
    failure elsewhere;
    /* A relative path means the clone's file, which counts as source, so none may be found here. */
    programs_find(&found, argv,
                  &(program_place){variables, NO_FILES, cache_directory(), .counts_sources = true},
                  &elsewhere);
    if (found.program && (*argv[0] == '/' || !strchr(argv[0], '/')))
        value_push(found.named, value_text(found.program));
    EACH_ITEM (script, found.scripts)
        if (!strstr(json_string_value(script), cache_directory()))
            value_push(found.named, value_share(script));
    json_array_clear(found.named_libraries);
    programs_add_parts(&found, parts, files);
}

/* {print, files, has_later_variables}: the programs of the steps, the compilers and their settings.
 */
static json_t *describe_tools(const json_t *steps, const json_t *first_variables)
{
    AUTO_JSON json_t *patterns = value_words(LATER_VARIABLES),
                     *parts = environment_matching(patterns), *all = environment_all();
    value_set_text(all, "PWD", NO_FILES);
    json_object_del(parts, "CMAKE_BUILD_PARALLEL_LEVEL");
    json_t *tools =
        json_pack("{s:{}, s:b}", "files", "has_later_variables", json_object_size(parts) > 0);
    json_object_update(parts, (json_t *)first_variables);
    AUTO_JSON json_t *commands = json_copy((json_t *)steps);
    value_push(commands, json_pack("[soo]", "env", value_text(text_or(getenv("CC"), "cc")),
                                   value_text(text_or(getenv("CXX"), "c++"))));
    EACH_ITEM (command, commands)
        add_step_tools(command, all, parts, value_get(tools, "files"));
    value_set_text(tools, "print", identifier_of_value(parts).hex);
    return tools;
}

/* Other inputs are taken to be the runs' data, which is no reason to build again. */
static void add_inputs_of_steps(json_t *identity, const json_t *steps, const json_t *inputs)
{
    AUTO_FREE char *written = value_show(steps);
    EACH_ITEM (input, inputs) {
        const char *path = json_string_value(input);
        AUTO_JSON json_t *watched = json_object();
        identifier print;
        failure missing; /* the case reports it */
        if (path && strstr(written, path) &&
            fingerprint_file(path, PRINT_STAT, watched, &print, &missing))
            value_push(identity, value_format("%s%s", print.hex, fingerprint_folders(watched).hex));
    }
}

json_t *build_locate(const json_t *parameter, const json_t *inputs, failure *why)
{
    const json_t *snapshot = snapshot_take(value_get_text(parameter, "source"),
                                           text_or(value_get_text(parameter, "ref"), "."), why);
    if (!snapshot)
        return NULL;
    AUTO_JSON json_t *compiler_names = value_words(FIRST_VARIABLES);
    AUTO_FREE char *cpu = machine_cpu_kind();
    AUTO_JSON json_t *variables = environment_matching(compiler_names),
                     *identity = json_pack("[OOsO]", snapshot, value_get(parameter, "steps"), cpu,
                                           variables);
    add_inputs_of_steps(identity, value_get(parameter, "steps"), inputs);
    json_t *tools = describe_tools(value_get(parameter, "steps"), variables);
    AUTO_FREE char *root = cache_path("builds", identifier_of_value(identity).hex);
    return json_pack("{s:o, s:o, s:o, s:O, s:b, s:o, s:O, s:o}", "source",
                     value_format("%s/source%s", root, value_get_text(snapshot, "prefix")), "dir",
                     value_format("%s/build", root), "commit",
                     value_share(value_get(snapshot, "commit")), "suffix",
                     value_get(snapshot, "suffix"), "ready", is_ready(root, tools), "root",
                     value_text(root), "snapshot", snapshot, "tools", tools);
}

static bool matches_any(const char *const *patterns, const char *name)
{
    while (*patterns && fnmatch(*patterns, name, 0) != 0)
        patterns++;
    return *patterns != NULL;
}

bool build_reads_variable(const char *name)
{
    return matches_any(FIRST_VARIABLES, name) || matches_any(LATER_VARIABLES, name);
}

/* make prints "[ 42%]" and ninja "[17/240]". */
static void show_progress(void *title, int stream, const char *line)
{
    (void)stream;
    if (*line != '[')
        return;
    char *end;
    double done = strtod(line + 1, &end);
    if (done > 0 && (*end == '%' || *end == '/'))
        notice_activity(title, done, *end == '%' ? 100 : strtod(end + 1, NULL), NULL);
}

/* Returns NULL, or {reason, command, log}. */
static json_t *run_steps(const json_t *location, const json_t *steps, const char *title)
{
    AUTO_JSON json_t *variables = environment_for_any_repository();
    /* make's $(PWD) is the inherited variable, which would lead every ref to the checkout. */
    value_set_text(variables, "PWD", value_get_text(location, "source"));
    EACH_ITEM (step, steps) {
        AUTO_FREE const char **argv = value_to_words(step);
        AUTO_FREE char *line = words_quote(step);
        /* A step such as ./configure means the clone's file, never the checkout's. */
        AUTO_FREE char *own = argv[0] && strchr(argv[0], '/')
                                  ? path_join(value_get_text(location, "source"), argv[0])
                                  : NULL;
        if (own && path_exists(own))
            argv[0] = own;
        notice(NOTICE_DETAIL, "%s", line);
        notice_activity(title, 0, 0, NULL);
        AUTO_PROCESS process_result result =
            process_run(&(process_request){.argv = argv,
                                           .variables = variables,
                                           .directory = value_get_text(location, "source"),
                                           .on_line = show_progress,
                                           .user = (void *)title});
        if (result.status == BFW_OK)
            continue;
        AUTO_FREE char *out = capture_condense(result.out), *err = capture_condense(result.err);
        return json_pack(
            "{s:o, s:O, s:o}", "reason",
            value_format("the build failed at step %zu: %s", step_index + 1, result.reason),
            "command", step, "log", value_format("%s%s", out, err));
    }
    return NULL;
}

static json_t *build_afresh(const json_t *location, const json_t *steps)
{
    const char *root = value_get_text(location, "root");
    const json_t *snapshot = value_get(location, "snapshot");
    AUTO_FREE char *about = text_format("%s at %.10s%s", value_get_text(snapshot, "top"),
                                        text_or(value_get_text(location, "commit"), "worktree"),
                                        value_get_text(location, "suffix"));
    AUTO_FREE char *title = text_format("building %s", about);
    AUTO_FREE char *clone = path_join(root, "source"), *marker = path_join(root, "complete"),
                   *list = path_join(root, "tools"), *start = path_join(root, "started");
    const char *tools = value_get_text(value_get(location, "tools"), "print");
    /* The steps are the same as before, so what they installed then still holds. */
    AUTO_FREE char *record = path_join(root, "installed"), *installed = files_read_small(record);
    notice(NOTICE_INFO, "%s", title);
    files_remove_tree(root);
    cache_own("build", root, about, 0, NULL);
    failure why;
    if (files_make_directory(value_get_text(location, "dir"), &why) &&
        (!installed || files_replace(record, installed, strlen(installed), &why)) &&
        files_replace(start, "", 0, &why) && snapshot_restore(snapshot, clone, &why)) {
        /* Or an output that builds share, such as CARGO_TARGET_DIR, would seem up to date. */
        struct stat started;
        if (json_array_size(value_get(snapshot, "changed")) && stat(start, &started) == 0)
            ages_renew(clone, started.st_mtim);
        json_t *failed = run_steps(location, steps, title);
        if (failed || (files_replace(list, tools, strlen(tools), &why) &&
                       files_replace(marker, about, strlen(about), &why)))
            return failed;
    }
    return json_pack("{s:o}", "reason", value_format("the build failed: %s", why.text));
}

int build_make(json_t *location, const json_t *steps, const json_t **command, const char **log,
               failure *why)
{
    const char *root = value_get_text(location, "root");
    if (!tried_builds)
        tried_builds = json_object();
    if (!is_ready(root, value_get(location, "tools")) && !value_get(tried_builds, root)) {
        AUTO_FREE char *name = text_format("build %s", path_name(root));
        AUTO_CLOSE int lock = cache_lock(name, why);
        if (lock >= 0 && !is_ready(root, value_get(location, "tools")))
            value_set(tried_builds, root, build_afresh(location, steps));
        notice_activity(NULL, 0, 0, NULL);
        if (lock < 0 || interrupt_signal())
            return interrupt_signal() ? BFW_CANCELLED : BFW_FAILED;
    }
    const json_t *failed = value_get(tried_builds, root);
    value_set(location, "ready", json_boolean(!failed));
    if (!failed)
        return BFW_OK;
    *command = value_get(failed, "command");
    *log = value_get_text(failed, "log");
    failure_set(why, "%s", value_get_text(failed, "reason"));
    return BFW_FAILED;
}

bool build_is_reused(const json_t *location)
{
    return value_get_flag(location, "ready") &&
           !json_object_get(tried_builds, value_get_text(location, "root"));
}

bool build_contains(const char *root, const char *path)
{
    AUTO_FREE char *real_root = realpath(root, NULL);
    return strstr(path, root) || (real_root && strstr(path, real_root));
}

static bool is_later(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

/* By ctime, since `cp -p` and `tar` give what they install an older mtime. */
static bool changed_during_build(const char *root, const char *path)
{
    AUTO_FREE char *start = path_join(root, "started"), *end = path_join(root, "complete");
    struct stat started, ended, file, link;
    if (build_contains(root, path) || stat(start, &started) != 0 || stat(end, &ended) != 0 ||
        stat(path, &file) != 0 || lstat(path, &link) != 0)
        return false;
    struct timespec changed = is_later(link.st_ctim, file.st_ctim) ? link.st_ctim : file.st_ctim;
    return is_later(changed, started.st_mtim) && !is_later(changed, ended.st_mtim);
}

const char *build_find_installed(const char *root, const json_t *paths)
{
    AUTO_FREE char *record = path_join(root, "installed"), *known = files_read_small(record);
    EACH_ITEM (item, paths) {
        const char *path = json_string_value(item);
        if (text_equal(path, known))
            return path;
        if (!changed_during_build(root, path))
            continue;
        /* The next build overwrites the file's time, and with it the evidence. */
        failure ignored;
        files_replace(record, path, strlen(path), &ignored);
        return path;
    }
    return NULL;
}
