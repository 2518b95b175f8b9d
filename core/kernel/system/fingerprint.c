#include "system/fingerprint.h"

#include "base/files.h"
#include "base/notice.h"
#include "base/status.h"
#include "base/words.h"
#include "system/cache.h"
#include "system/process.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SMALLEST_CACHED = 4 << 20, MOST_WALKED = 1000000, LOADER_LIMIT_S = 60 };

/* What this process has worked out already, by inode print. */
static json_t *contents, *libraries;

identifier fingerprint_inode(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return identifier_from(NULL);
    AUTO_FREE char *text = text_format(
        "%llu %llu %lld %lld.%ld %lld.%ld", (unsigned long long)file.st_dev,
        (unsigned long long)file.st_ino, (long long)file.st_size, (long long)file.st_mtim.tv_sec,
        file.st_mtim.tv_nsec, (long long)file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
    return identifier_of_text(text);
}

static bool hash_content(const char *path, const char *inode, identifier *print, failure *why)
{
    struct stat file;
    bool large = stat(path, &file) == 0 && file.st_size >= SMALLEST_CACHED;
    AUTO_FREE char *note = cache_path("digests", inode),
                   *noted = large ? files_read_small(note) : NULL;
    digest sum;
    if (!noted && !digest_file(path, &sum, why))
        return false;
    *print = identifier_from(text_or(noted, sum.hex));
    AUTO_FREE char *directory = path_directory(note);
    failure ignored; /* without the note the file is read again next time */
    if (large && !noted && files_make_directory(directory, &ignored))
        files_replace(note, print->hex, strlen(print->hex), &ignored);
    notice_tick();
    return true;
}

bool fingerprint_content(const char *path, identifier *print, failure *why)
{
    identifier inode = fingerprint_inode(path);
    if (!contents)
        contents = json_object();
    *print = identifier_from(value_get_text(contents, inode.hex));
    if (*print->hex)
        return true;
    if (!hash_content(path, inode.hex, print, why))
        return false;
    value_set_text(contents, inode.hex, print->hex);
    return true;
}

bool fingerprint_contents(const json_t *paths, identifier *print, failure *why)
{
    AUTO_JSON json_t *prints = json_object();
    EACH_ITEM (path, paths) {
        if (!fingerprint_content(json_string_value(path), print, why))
            return false;
        value_set(prints, print->hex, NULL);
    }
    *print = identifier_of_value(prints);
    return true;
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* An errno. What cannot be read by this user, or has just gone, is no input of the engine either.
 */
static int walk_error(const FTSENT *entry)
{
    if (!entry)
        return errno;
    bool failed =
        entry->fts_info == FTS_ERR || entry->fts_info == FTS_DNR || entry->fts_info == FTS_NS;
    return failed && entry->fts_errno != EACCES && entry->fts_errno != ENOENT ? entry->fts_errno
                                                                              : 0;
}

static void add_stat(struct sha256_ctx *state, const FTSENT *entry)
{
    const struct stat *file = entry->fts_statp;
    AUTO_FREE char *line = text_format(
        "%d %s %lld %lld.%ld\n", entry->fts_level, entry->fts_level ? entry->fts_name : "",
        (long long)file->st_size, (long long)file->st_mtim.tv_sec, file->st_mtim.tv_nsec);
    sha256_update(state, strlen(line), (const uint8_t *)line);
}

bool fingerprint_stat(const char *path, identifier *print, failure *why)
{
    if (!path_exists(path))
        return FAIL(why, "%s: %s", path, strerror(errno));
    struct sha256_ctx state;
    sha256_init(&state);
    FTS *walk = memory_checked(
        fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL | FTS_NOCHDIR, by_name));
    size_t files = 0, directories = 0;
    int error = 0;
    while (files <= MOST_WALKED && directories <= MOST_WALKED) {
        const FTSENT *entry = fts_read(walk);
        if ((error = walk_error(entry)) || !entry)
            break;
        files += entry->fts_info == FTS_F;
        directories += entry->fts_info == FTS_D;
        if (entry->fts_info == FTS_F)
            add_stat(&state, entry);
        notice_tick();
    }
    fts_close(walk);
    *print = identifier_from(digest_finish(&state).hex);
    if (error)
        return FAIL(why, "%s cannot be read to its end: %s", path, strerror(error));
    return (files <= MOST_WALKED && directories <= MOST_WALKED) ||
           FAIL(why, "%s holds more than the limit of %d %s", path, MOST_WALKED,
                files > MOST_WALKED ? "files" : "directories");
}

typedef struct file_head {
    char text[256];
} file_head;

static file_head read_head(const char *path)
{
    file_head head = {{0}};
    AUTO_CLOSE int file = path_is_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file >= 0 && read(file, head.text, sizeof head.text - 1) < 0)
        head.text[0] = '\0';
    return head;
}

/* The loader knows best which libraries it would choose. */
static json_t *ask_loader(const char *program, const json_t *variables)
{
    AUTO_FREE char *ldd = process_find("ldd", NULL, NULL);
    AUTO_PROCESS process_result listing =
        process_run(&(process_request){.argv = (const char *[]){text_or(ldd, "ldd"), program, NULL},
                                       .variables = variables,
                                       .timeout_s = LOADER_LIMIT_S});
    AUTO_JSON json_t *lines = words_split(listing.out, "\n");
    json_t *paths = json_array();
    EACH_ITEM (item, lines) {
        const char *line = json_string_value(item), *arrow = strstr(line, "=> ");
        const char *path = arrow ? arrow + 3 : line, *address = strrchr(path, '(');
        if (address && address > path && memchr(path, '/', address - path))
            value_push(paths, value_format("%.*s", (int)(address - path - 1), path));
    }
    return paths;
}

static void add_dependencies(json_t *paths, const char *program, const json_t *variables,
                             bool nested)
{
    file_head head = read_head(program);
    if (text_starts(head.text, ELFMAG)) {
        AUTO_FREE char *key = text_format("%s %s %s", fingerprint_inode(program).hex,
                                          text_or(value_get_text(variables, "LD_LIBRARY_PATH"), ""),
                                          text_or(value_get_text(variables, "LD_PRELOAD"), ""));
        if (!libraries)
            libraries = json_object();
        if (!value_get(libraries, key))
            value_set(libraries, key, ask_loader(program, variables));
        json_array_extend(paths, value_get(libraries, key));
    } else if (text_starts(head.text, "#!") && !nested) {
        head.text[strcspn(head.text, "\n")] = '\0';
        AUTO_JSON json_t *words = words_split(head.text + 2, " \t");
        size_t index = 0;
        if (text_ends(text_or(value_text_at(words, 0), ""), "/env"))
            index = 1 + text_starts(value_text_at(words, 1), "-");
        AUTO_FREE char *interpreter = process_find(text_or(value_text_at(words, index), ""),
                                                   value_get_text(variables, "PATH"), NULL);
        if (interpreter) {
            value_push(paths, value_text(interpreter));
            add_dependencies(paths, interpreter, variables, true);
        }
    }
}

/* Other files among the arguments may be models or outputs, which must not count by content. */
static bool is_script(const char *path, const char *previous_word)
{
    static const char *const endings[] = {".sh", ".bash", ".py", ".pl", ".rb",  ".js", ".mjs",
                                          ".ts", ".lua",  ".jl", ".R",  ".awk", ".jar"};
    static const char *const interpreters[] = {"sh",      "bash", "dash", "zsh", "python",
                                               "python3", "perl", "ruby", "node"};
    bool named = false;
    for (size_t i = 0; i < LENGTH(endings); i++)
        named |= text_ends(path, endings[i]);
    for (size_t i = 0; i < LENGTH(interpreters); i++)
        named |= text_equal(path_name(previous_word), interpreters[i]);
    if (!path_is_file(path))
        return false;
    file_head head = read_head(path);
    return named || text_starts(head.text, "#!") ||
           (text_starts(head.text, ELFMAG) && access(path, X_OK) == 0);
}

json_t *fingerprint_program_files(const char *const *argv, const json_t *variables,
                                  const char *directory, failure *why)
{
    const char *name = argv && argv[0] ? argv[0] : "";
    AUTO_FREE char *program = process_find(name, value_get_text(variables, "PATH"), directory);
    if (!program || !path_is_file(program)) {
        failure_set(why, "cannot run %s: %s", name,
                    strchr(name, '/') ? "no such file; build it, or correct the path"
                                      : "it is not on the PATH; install it, or give its path");
        return NULL;
    }
    json_t *files =
        json_pack("{s:o, s:[], s:[]}", "program", value_text(program), "libraries", "scripts");
    add_dependencies(value_get(files, "libraries"), program, variables, false);
    for (size_t i = 1; argv && argv[0] && argv[i]; i++) {
        AUTO_FREE char *path = path_join(text_or(directory, "."), argv[i]);
        if (!is_script(path, argv[i - 1]))
            continue;
        value_push(value_get(files, "scripts"), value_text(path));
        if (access(path, X_OK) == 0)
            add_dependencies(value_get(files, "libraries"), path, variables, false);
    }
    return files;
}
