#include "system/snapshot.h"

#include "base/files.h"
#include "base/status.h"
#include "base/words.h"
#include "system/cache.h"
#include "system/executable.h"
#include "system/fingerprint.h"
#include "system/git.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_UNTRACKED = 16 << 20, MOST_CHANGED = 100000 };

static json_t *ignored, *taken, *left_out;

void snapshot_ignore(const char *path)
{
    if (!ignored)
        ignored = json_array();
    value_push(ignored, value_text(path));
}

static bool is_bfws_own(const char *path)
{
    bool own = path_is_below(path, cache_directory());
    EACH_ITEM (output, ignored)
        own |= path_same(path, json_string_value(output));
    return own;
}

/* bfw's default store or a file beside one, unless git tracks it: then it is the project's data. */
static bool looks_like_a_store(const char *path)
{
    return text_ends(path, "/bfw.sqlite") || fnmatch("*.sqlite-*", path_name(path), 0) == 0 ||
           text_ends(path, ".draft");
}

/* Results and notes that gather in a checkout would otherwise force a rebuild each time. */
static bool looks_stray(const char *path)
{
    static const char *const patterns[] = {"*.sqlite", "*.sqlite3", "*.log",  "*.out",
                                           "*.cfg",    "*.csv",     "*.md",   "*.json",
                                           "*.jsonl",  "*.html",    "*.tar*", "*.txt"};
    struct stat file;
    bool stray = lstat(path, &file) != 0 || file.st_size > LARGEST_UNTRACKED;
    for (size_t i = 0; i < LENGTH(patterns); i++)
        stray |=
            fnmatch(patterns[i], path_name(path), 0) == 0 && !text_ends(path, "/CMakeLists.txt");
    return stray;
}

const json_t *snapshot_left_out(void)
{
    return left_out;
}

typedef struct listing {
    const char *top;
    json_t *names;
    bool untracked;
} listing;

/* git writes a name with blanks or quotes as a C string, which JSON reads alike. */
static void add_name(void *user, int stream, const char *printed)
{
    listing *list = user;
    AUTO_JSON json_t *quoted = *printed == '"' ? value_parse(printed) : NULL;
    const char *name = text_or(json_string_value(quoted), printed);
    AUTO_FREE char *path = path_join(list->top, name);
    if (stream != BFW_STDOUT || is_bfws_own(path) || (list->untracked && looks_like_a_store(path)))
        return;
    if (list->untracked && looks_stray(path))
        value_push(left_out = left_out ? left_out : json_array(), value_text(name));
    else
        value_push(list->names,
                   value_format("%.*s", (int)(strlen(name) - text_ends(name, "/")), name));
}

static void add_status_line(void *user, int stream, const char *line)
{
    if (strlen(line) > 3)
        add_name(user, stream, line + 3);
}

static void list_plain_tree(listing *list, const char *below)
{
    AUTO_FREE char *directory = path_join(list->top, below);
    AUTO_JSON json_t *names = files_list(directory);
    EACH_ITEM (item, names) {
        AUTO_FREE char *name = text_format("%s%s", below, json_string_value(item));
        AUTO_FREE char *path = path_join(list->top, name), *inside = text_format("%s/", name);
        struct stat file;
        if (json_array_size(list->names) > MOST_CHANGED || lstat(path, &file) != 0)
            continue;
        if (S_ISDIR(file.st_mode) && !path_same(path, cache_directory()))
            list_plain_tree(list, inside);
        else
            add_name(list, BFW_STDOUT, name);
    }
}

static void add_submodule(void *submodules, int stream, const char *line)
{
    static const char mode[] = "160000 commit ";
    const char *name = strchr(line, '\t');
    if (stream != BFW_STDOUT || !name || !text_starts(line, mode))
        return;
    AUTO_JSON json_t *quoted = value_parse(name + 1);
    value_set(submodules, text_or(json_string_value(quoted), name + 1),
              value_format("%.*s", (int)(name - line - strlen(mode)), line + strlen(mode)));
}

/* The commit of each, by path. */
static json_t *list_submodules(const char *repository, const char *commit)
{
    json_t *submodules = json_object();
    failure none;
    git_each_line(repository, (const char *[]){"ls-tree", "-r", "-d", "--full-tree", commit, NULL},
                  add_submodule, submodules, &none);
    return submodules;
}

static bool is_checkout(const char *path)
{
    struct stat file;
    AUTO_FREE char *git = path_join(path, ".git");
    return lstat(path, &file) == 0 && S_ISDIR(file.st_mode) && path_exists(git);
}

/* `git ls-files -v -s` prints "TAG MODE HASH STAGE\tNAME". The tag is in lower case for a file that
 * is assumed unchanged, and S for one that git skips in the working tree. */
static void add_unwatched(void *lines, int stream, const char *line)
{
    if (stream == BFW_STDOUT && *line && strchr("hsS", *line) && text_starts(line + 1, " 100") &&
        strchr(line, '\t'))
        value_push(lines, value_text(line));
}

/* The edited files that `git status` was told to pass over. */
static bool list_unwatched_changes(const char *top, json_t *names, failure *why)
{
    AUTO_JSON json_t *lines = json_array();
    if (!git_each_line(top, (const char *[]){"ls-files", "-v", "-s", NULL}, add_unwatched, lines,
                       why))
        return false;
    EACH_ITEM (item, lines) {
        const char *line = json_string_value(item), *printed = strchr(line, '\t') + 1;
        AUTO_JSON json_t *quoted = *printed == '"' ? value_parse(printed) : NULL;
        const char *name = text_or(json_string_value(quoted), printed);
        AUTO_FREE char *path = path_join(top, name);
        bool outside_sparse_checkout = *line != 'h' && !path_exists(path);
        if (outside_sparse_checkout || is_bfws_own(path))
            continue;
        AUTO_FREE char *hash =
            path_is_file(path)
                ? git_ask(top, (const char *[]){"hash-object", "--", name, NULL}, why)
                : NULL;
        if (!hash || !text_starts(line + strlen("h 100644 "), hash))
            value_push_once(names, value_text(name));
    }
    return true;
}

static bool list_changes(const char *top, bool in_git, json_t *names, failure *why)
{
    listing tracked = {top, names, false}, untracked = {top, names, true};
    if (!in_git)
        list_plain_tree(&untracked, "");
    else if (!git_each_line(top,
                            (const char *[]){"status", "--porcelain", "--no-renames", "-uno",
                                             "--ignore-submodules=none", NULL},
                            add_status_line, &tracked, why) ||
             !git_each_line(top,
                            (const char *[]){"ls-files", "--others", "--exclude-standard", NULL},
                            add_name, &untracked, why) ||
             !list_unwatched_changes(top, names, why))
        return false;
    return json_array_size(names) <= MOST_CHANGED ||
           FAIL(why, "%s has more than the limit of %d uncommitted files; commit or ignore them",
                top, MOST_CHANGED);
}

/* All that git would record of a path; null for one that is deleted. */
static json_t *describe_change(const char *path)
{
    char link[PATH_MAX] = {0};
    identifier print;
    failure deleted;
    if (readlink(path, link, sizeof link - 1) > 0)
        return json_pack("[oo]", value_text(link),
                         value_text(path_is_file(path) && fingerprint_file(path, PRINT_CONTENT,
                                                                           NULL, &print, &deleted)
                                        ? print.hex
                                        : NULL));
    if (is_checkout(path)) {
        const json_t *inner = snapshot_take(path, ".", &deleted);
        return json_pack("[oo]", value_share(value_get(inner, "commit")),
                         value_share(value_get(inner, "suffix")));
    }
    if (!path_is_file(path) || !fingerprint_file(path, PRINT_CONTENT, NULL, &print, &deleted))
        return json_null();
    /* Release 1.0 let compiled files pass for up to date, so they have to give another build. */
    return value_format("%s%s%s", print.hex, access(path, X_OK) == 0 ? " executable" : "",
                        executable_is_machine_code(path) ? " compiled" : "");
}

static json_t *dirty_suffix(const char *top, const json_t *changed)
{
    AUTO_JSON json_t *prints = json_object();
    EACH_ITEM (name, changed) {
        AUTO_FREE char *path = path_join(top, json_string_value(name));
        value_set(prints, json_string_value(name), describe_change(path));
    }
    return json_array_size(changed) ? value_format("-dirty.%.8s", identifier_of_value(prints).hex)
                                    : value_text("");
}

static json_t *take(const char *source, const char *ref, failure *why)
{
    AUTO_FREE char *real = realpath(source, NULL);
    if (!real || !path_is_directory(real)) {
        failure_set(why, "the source %s is not a directory; clone it first", source);
        return NULL;
    }
    bool working_tree = text_equal(ref, ".");
    AUTO_FREE char *repository =
        git_ask(real, (const char *[]){"rev-parse", "--show-toplevel", NULL}, why);
    AUTO_FREE char *commit = NULL;
    if (repository || !working_tree)
        commit = git_resolve(real, working_tree ? "HEAD" : ref, why);
    if (!commit && !working_tree)
        return NULL;
    const char *top = commit && repository && text_starts(real, repository) ? repository : real;
    AUTO_JSON json_t *changed = json_array();
    if (working_tree && !list_changes(top, commit != NULL, changed, why))
        return NULL;
    json_t *state = json_pack("{s:o, s:o, s:o, s:O, s:o}", "top", value_text(top), "prefix",
                              value_text(real + strlen(top)), "commit", value_text(commit),
                              "changed", changed, "suffix", dirty_suffix(top, changed));
    /* Release 1.0 built without them, so their presence has to give another build. */
    AUTO_FREE char *modules = path_join(top, ".gitmodules");
    if (commit && path_exists(modules))
        value_set(state, "submodules", json_true());
    return state;
}

const json_t *snapshot_take(const char *source, const char *ref, failure *why)
{
    AUTO_FREE char *key = text_format("%s\n%s", source, ref);
    if (!taken)
        taken = json_object();
    if (!value_get(taken, key))
        value_set(taken, key, take(source, ref, why));
    return value_get(taken, key);
}

/* make takes a fresh copy for up to date. So each file keeps its time, and what was compiled in the
 * checkout, perhaps with other flags, is older than any source. */
static bool keep_age(const char *from, const char *to, bool is_new, failure *why)
{
    struct stat file;
    struct timespec time = {.tv_sec = 1};
    if (!(is_new && executable_is_machine_code(from)) && stat(from, &file) == 0)
        time = file.st_mtim;
    return utimensat(AT_FDCWD, to, (struct timespec[]){time, time}, AT_SYMLINK_NOFOLLOW) == 0 ||
           FAIL(why, "cannot set the time of %s: %s", to, strerror(errno));
}

/* Or a generated file of the commit would be newer than a changed source of it. */
static bool keep_committed_ages(const char *top, const char *target, failure *why)
{
    AUTO_JSON json_t *names = json_array();
    if (!git_each_line(target, (const char *[]){"ls-files", NULL}, add_name, &(listing){top, names},
                       why))
        return false;
    EACH_ITEM (name, names) {
        AUTO_FREE char *from = path_join(top, json_string_value(name));
        AUTO_FREE char *to = path_join(target, json_string_value(name));
        if (path_is_file(from) && path_is_file(to) && !keep_age(from, to, false, why))
            return false;
    }
    return true;
}

static bool copy_change(const char *from, const char *to, failure *why)
{
    char link[PATH_MAX] = {0};
    AUTO_FREE char *directory = path_directory(to);
    bool is_link = readlink(from, link, sizeof link - 1) > 0, is_new = !path_is_file(to);
    /* What has become a directory is deleted as a file, and may hold its new files already. */
    if (!path_is_directory(to) || !path_is_directory(from) || is_checkout(from) || is_link)
        files_remove_tree(to);
    if (is_checkout(from)) {
        const json_t *inner = snapshot_take(from, ".", why);
        return inner && files_make_directory(directory, why) && snapshot_restore(inner, to, why);
    }
    if (!is_link && !path_is_file(from))
        return true;
    if (path_is_file(directory)) /* a file of the commit has become a directory */
        files_remove_tree(directory);
    if (!files_make_directory(directory, why))
        return false;
    if (is_link)
        return symlink(link, to) == 0 || FAIL(why, "cannot create %s: %s", to, strerror(errno));
    return files_copy(from, to, why) && keep_age(from, to, is_new, why);
}

static bool fetch_submodule(const char *top, const char *target, const char *name, failure *why)
{
    /* A relative address starts at the origin, which for the clone is the user's checkout. */
    AUTO_FREE char *origin =
        git_ask(top, (const char *[]){"remote", "get-url", "origin", NULL}, why);
    if (origin)
        free(git_ask(target, (const char *[]){"remote", "set-url", "origin", "--", origin, NULL},
                     why));
    AUTO_FREE char *fetched = git_ask(target,
                                      (const char *[]){"submodule", "--quiet", "update", "--init",
                                                       "--recursive", "--", name, NULL},
                                      why);
    return fetched != NULL;
}

static bool clone_commit(const char *top, const char *commit, const char *target, failure *why);

/* From the user's own checkout of each where that has the commit, and else from its origin. */
static bool add_submodules(const char *top, const char *commit, const char *target, failure *why)
{
    AUTO_JSON json_t *submodules = list_submodules(target, commit);
    EACH_MEMBER (name, wanted, submodules) {
        AUTO_FREE char *own = path_join(top, name), *inside = path_join(target, name);
        AUTO_FREE char *found =
            is_checkout(own) ? git_resolve(own, json_string_value(wanted), why) : NULL;
        if (found && !clone_commit(own, found, inside, why))
            return false;
        if (!found && !fetch_submodule(top, target, name, why))
            return FAIL(why,
                        "the submodule %s cannot be had (%s); run `git submodule update --init "
                        "--recursive` in %s",
                        name, why->text, top);
    }
    return true;
}

/* A partial clone lacks the files of other commits, and git would check those out without them and
 * succeed. Counting their changed lines makes it fetch them. */
static bool fetch_missing_files(const char *top, const char *commit, failure *why)
{
    AUTO_FREE char *partial = git_ask(
        top, (const char *[]){"config", "--get-regexp", "^remote[.].*[.]promisor$", NULL}, why);
    AUTO_FREE char *counted =
        partial
            ? git_ask(top, (const char *[]){"diff-tree", "--shortstat", "HEAD", commit, NULL}, why)
            : NULL;
    return !partial || counted;
}

/* A clone lacks the checkout's own filters, and would get LFS's pointers in place of the files.
 * They run in the checkout, which has their keys, objects and remotes. */
static void add_filter_option(void *user, int stream, const char *line)
{
    listing *options = user;
    AUTO_FREE char *name = text_slice(line, strcspn(line, " "));
    const char *value = line + strlen(name);
    if (stream != BFW_STDOUT || !*value++)
        return;
    AUTO_JSON json_t *change = json_pack("[so]", "cd", value_text(options->top));
    AUTO_FREE char *enter = words_quote(change);
    value_push(options->names, value_text("-c"));
    value_push(options->names, *value && !text_ends(name, ".required")
                                   ? value_format("%s=%s && %s", name, enter, value)
                                   : value_format("%s=%s", name, value));
}

static bool check_out(const char *top, const char *commit, const char *target, failure *why)
{
    AUTO_JSON json_t *words = json_array(),
                     *command = json_pack("[ssss]", "checkout", "--quiet", "--detach", commit);
    failure none;
    git_each_line(top, (const char *[]){"config", "--get-regexp", "^filter[.]", NULL},
                  add_filter_option, &(listing){top, words}, &none);
    json_array_extend(words, command);
    AUTO_FREE const char **argv = value_to_words(words);
    AUTO_FREE char *done = git_ask(target, argv, why);
    return done != NULL;
}

/* The clone of a shallow repository shares no objects with it, and has only its branches. */
static bool fetch_if_shallow(const char *top, const char *commit, const char *target, failure *why)
{
    AUTO_FREE char *mark = path_join(target, ".git/shallow");
    if (!path_exists(mark))
        return true;
    AUTO_FREE char *fetched = git_ask(
        target, (const char *[]){"fetch", "--quiet", "--update-shallow", "--", top, commit, NULL},
        why);
    return fetched != NULL;
}

static bool clone_commit(const char *top, const char *commit, const char *target, failure *why)
{
    if (!fetch_missing_files(top, commit, why))
        return false;
    AUTO_FREE char *cloned = git_ask(
        ".",
        (const char *[]){"clone", "--quiet", "--shared", "--no-checkout", "--", top, target, NULL},
        why);
    return cloned && fetch_if_shallow(top, commit, target, why) &&
           check_out(top, commit, target, why) && add_submodules(top, commit, target, why);
}

bool snapshot_restore(const json_t *snapshot, const char *target, failure *why)
{
    const char *top = value_get_text(snapshot, "top"), *commit = value_get_text(snapshot, "commit");
    if (commit ? !clone_commit(top, commit, target, why) : !files_make_directory(target, why))
        return false;
    const json_t *changed = value_get(snapshot, "changed");
    if (commit && json_array_size(changed) && !keep_committed_ages(top, target, why))
        return false;
    EACH_ITEM (name, changed) {
        AUTO_FREE char *from = path_join(top, json_string_value(name));
        AUTO_FREE char *to = path_join(target, json_string_value(name));
        if (!copy_change(from, to, why))
            return false;
        /* Or a step that updates the submodules would undo the change. Other checkouts are refused.
         */
        if (commit && is_checkout(from))
            free(git_ask(target,
                         (const char *[]){"update-index", "--", json_string_value(name), NULL},
                         why));
    }
    AUTO_JSON json_t *suffix = dirty_suffix(top, changed);
    return json_equal(suffix, value_get(snapshot, "suffix")) ||
           FAIL(why, "%s was edited after bfw started; run the command again", top);
}
