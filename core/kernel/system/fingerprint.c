#include "system/fingerprint.h"

#include "base/files.h"
#include "base/waiting.h"
#include "system/cache.h"

#include <errno.h>
#include <fts.h>
#include <sys/stat.h>

enum { SMALLEST_CACHED = 4 << 20, MOST_WALKED = 1000000 };

/* What this process has worked out already, by inode print. */
static json_t *contents;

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
    waiting_tick();
    return true;
}

static bool print_content(const char *path, identifier *print, failure *why)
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

/* Python's bytecode and bfw's own store change with every run, and not what is run. */
static bool is_left_by_running(const FTSENT *entry)
{
    return entry->fts_level && (text_equal(entry->fts_parent->fts_name, "__pycache__") ||
                                strstr(entry->fts_name, ".sqlite"));
}

static void add_folder(struct sha256_ctx *state, const FTSENT *entry)
{
    for (const FTSENT *above = entry->fts_parent; above->fts_level > 0; above = above->fts_parent)
        sha256_update(state, above->fts_namelen + 1, (const uint8_t *)above->fts_name);
    sha256_update(state, 1, (const uint8_t *)"/");
}

typedef struct file_prints {
    identifier whole;
    identifier steady;  /* without what running leaves behind */
    identifier folders; /* of the subdirectories that the files lie in; empty if there are none */
} file_prints;

static bool print_stat(const char *path, file_prints *out, failure *why)
{
    if (!path_exists(path))
        return FAIL(why, "%s: %s", path, strerror(errno));
    struct sha256_ctx state, of_steady, of_folders;
    sha256_init(&state);
    sha256_init(&of_steady);
    sha256_init(&of_folders);
    bool nested = false;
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
        if (entry->fts_info == FTS_F && !is_left_by_running(entry)) {
            add_stat(&of_steady, entry);
            add_folder(&of_folders, entry);
            nested |= entry->fts_level > 1;
        }
        waiting_tick();
    }
    fts_close(walk);
    out->whole = identifier_from(digest_finish(&state).hex);
    out->steady = identifier_from(digest_finish(&of_steady).hex);
    if (nested)
        out->folders = identifier_from(digest_finish(&of_folders).hex);
    if (error)
        return FAIL(why, "%s cannot be read to its end: %s", path, strerror(error));
    return (files <= MOST_WALKED && directories <= MOST_WALKED) ||
           FAIL(why, "%s holds more than the limit of %d %s", path, MOST_WALKED,
                files > MOST_WALKED ? "files" : "directories");
}

/* Python keeps its bytecode there, which comes and goes. */
static identifier print_listing(const char *path)
{
    AUTO_JSON json_t *names = files_list(path), *kept = json_object();
    EACH_ITEM (name, names)
        value_set(kept, json_string_value(name), NULL);
    json_object_del(kept, "__pycache__");
    return identifier_of_value(kept);
}

static bool print_file(const char *path, print_kind kind, file_prints *out, failure *why)
{
    *out = (file_prints){0};
    if (kind == PRINT_STAT)
        return print_stat(path, out, why);
    if (kind == PRINT_LISTING)
        out->whole = print_listing(path);
    else if (kind == PRINT_PRESENCE)
        out->whole = identifier_from(path_exists(path) ? "1" : "0");
    else if (!print_content(path, &out->whole, why))
        return false;
    out->steady = out->whole;
    return true;
}

bool fingerprint_file(const char *path, print_kind kind, json_t *watched, identifier *print,
                      failure *why)
{
    file_prints found;
    if (!print_file(path, kind, &found, why))
        return false;
    *print = found.whole;
    if (watched)
        value_set(watched, path,
                  json_pack("{s:i, s:s, s:s}", "kind", kind, "print", found.steady.hex, "folders",
                            found.folders.hex));
    return true;
}

identifier fingerprint_folders(const json_t *watched)
{
    AUTO_JSON json_t *prints = json_array();
    EACH_MEMBER (path, known, watched)
        if (*text_or(value_get_text(known, "folders"), ""))
            value_push(prints, value_share(value_get(known, "folders")));
    return json_array_size(prints) ? identifier_of_value(prints) : identifier_from(NULL);
}

bool fingerprint_contents(const json_t *paths, json_t *watched, identifier *print, failure *why)
{
    AUTO_JSON json_t *prints = json_object();
    EACH_ITEM (path, paths) {
        if (!fingerprint_file(json_string_value(path), PRINT_CONTENT, watched, print, why))
            return false;
        value_set(prints, print->hex, NULL);
    }
    *print = identifier_of_value(prints);
    return true;
}

const char *fingerprint_first_changed(const json_t *watched)
{
    EACH_MEMBER (path, known, watched) {
        file_prints now;
        failure gone;
        if (!print_file(path, (print_kind)value_get_integer(known, "kind"), &now, &gone) ||
            !text_equal(now.steady.hex, value_get_text(known, "print")) ||
            !text_equal(now.folders.hex, text_or(value_get_text(known, "folders"), "")))
            return path;
    }
    return NULL;
}

void fingerprint_add_part(json_t *parts, const char *part, const char *value)
{
    const char *earlier = value_get_text(parts, part);
    value_set(parts, part, earlier ? value_format("%s %s", earlier, value) : value_text(value));
}
