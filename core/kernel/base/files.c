#include "base/files.h"

#include "base/units.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { ABANDONED_AFTER_S = 3600 };

void files_close(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

char *path_join(const char *directory, const char *name)
{
    if (*name == '/')
        return text_copy(name);
    return text_format("%s%s%s", directory, text_ends(directory, "/") ? "" : "/", name);
}

char *path_directory(const char *path)
{
    AUTO_FREE char *copy = text_copy(path);
    return text_copy(dirname(copy));
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_absolute(const char *path)
{
    AUTO_FREE char *here = getcwd(NULL, 0);
    while (text_starts(path, "./"))
        path += 1 + strspn(path + 1, "/");
    if (!*path || text_equal(path, "."))
        return text_copy(text_or(here, "."));
    return path_join(text_or(here, "."), path);
}

char *path_with_home(const char *path)
{
    const char *home = getenv("HOME");
    return home && text_starts(path, "~/") ? path_join(home, path + 2) : text_copy(path);
}

static mode_t type_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_mode & S_IFMT : 0;
}

bool path_exists(const char *path)
{
    return type_of(path) != 0;
}

bool path_is_file(const char *path)
{
    return type_of(path) == S_IFREG;
}

bool path_is_directory(const char *path)
{
    return type_of(path) == S_IFDIR;
}

bool path_same(const char *a, const char *b)
{
    struct stat first, second;
    if (stat(a, &first) == 0 && stat(b, &second) == 0)
        return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
    AUTO_FREE char *above_a = path_directory(a), *above_b = path_directory(b);
    if (!text_equal(path_name(a), path_name(b)) || text_equal(above_a, a))
        return false;
    return path_same(above_a, above_b);
}

bool path_is_below(const char *path, const char *directory)
{
    AUTO_FREE char *prefix = path_join(directory, "");
    return text_starts(path, prefix);
}

bool files_read(const char *path, size_t limit, buffer *out, failure *why)
{
    AUTO_CLOSE int file = open(path, O_RDONLY | O_CLOEXEC);
    char chunk[1 << 14];
    ssize_t length = -1;
    while (file >= 0 && (length = read(file, chunk, sizeof chunk)) > 0) {
        buffer_add(out, chunk, length);
        if (out->length > limit)
            return FAIL(why, "%s is larger than the limit of %s", path,
                        units_show_size((double)limit).text);
    }
    return length == 0 || FAIL(why, "cannot read %s: %s", path, strerror(errno));
}

char *files_read_small(const char *path)
{
    AUTO_BUFFER buffer content = {0};
    failure ignored;
    if (!files_read(path, 16 << 20, &content, &ignored))
        return NULL;
    while (content.length && isspace((unsigned char)content.data[content.length - 1]))
        buffer_cut(&content, content.length - 1);
    return buffer_take(&content);
}

json_t *files_list(const char *directory)
{
    json_t *names = json_array();
    struct dirent **entries = NULL;
    int count = scandir(directory, &entries, NULL, versionsort);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (!text_equal(name, ".") && !text_equal(name, ".."))
            value_push(names, json_string_nocheck(name));
        free(entries[i]);
    }
    free(entries);
    return names;
}

int64_t files_tree_size(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return 0;
    if (!S_ISDIR(status.st_mode))
        return status.st_size;
    int64_t bytes = 0;
    AUTO_JSON json_t *names = files_list(path);
    EACH_ITEM (name, names) {
        AUTO_FREE char *child = path_join(path, json_string_value(name));
        bytes += files_tree_size(child);
    }
    return bytes;
}

bool files_write_all(int descriptor, const void *data, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t step =
            TEMP_FAILURE_RETRY(write(descriptor, (const char *)data + done, length - done));
        if (step < 0)
            return false;
        done += step;
    }
    return true;
}

bool files_read_all(int descriptor, void *data, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t step = TEMP_FAILURE_RETRY(read(descriptor, (char *)data + done, length - done));
        if (step <= 0)
            return false;
        done += step;
    }
    return true;
}

bool files_make_directory(const char *path, failure *why)
{
    if (path_is_directory(path))
        return true;
    AUTO_FREE char *parent = path_directory(path);
    if (!text_equal(parent, path) && !files_make_directory(parent, why))
        return false;
    int error = mkdir(path, 0777) == 0 ? 0 : errno;
    return path_is_directory(path) ||
           FAIL(why, "cannot create the directory %s: %s", path, strerror(error));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

bool files_remove_tree(const char *path)
{
    return nftw(path, remove_entry, 32, FTW_DEPTH | FTW_PHYS | FTW_MOUNT) == 0 || errno == ENOENT;
}

bool files_copy(const char *from, const char *to, failure *why)
{
    struct stat status;
    AUTO_CLOSE int source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0 || fstat(source, &status) != 0)
        return FAIL(why, "cannot read %s: %s", from, strerror(errno));
    unlink(to);
    AUTO_CLOSE int target =
        open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, (status.st_mode & 0777) | S_IWUSR);
    char chunk[1 << 16];
    ssize_t length = -1;
    while (target >= 0 && (length = read(source, chunk, sizeof chunk)) > 0)
        if (!files_write_all(target, chunk, length))
            break;
    return length == 0 || FAIL(why, "cannot copy %s to %s: %s", from, to, strerror(errno));
}

/* A link is written through, not replaced. */
static char *final_target(const char *path)
{
    char *real = realpath(path, NULL);
    return real ? real : text_copy(path);
}

/* A terminal, a pipe or /dev/null cannot be renamed over. */
static bool is_stream(const char *path)
{
    return path_exists(path) && !path_is_file(path) && !path_is_directory(path);
}

/* What killed writers left. The age spares a writer whose process is on another machine. */
static void remove_old_drafts(const char *directory, const char *name)
{
    AUTO_FREE char *prefix = text_format(".%.200s.", name);
    AUTO_JSON json_t *names = files_list(directory);
    EACH_ITEM (item, names) {
        const char *other = json_string_value(item);
        if (!text_starts(other, prefix))
            continue;
        AUTO_FREE char *path = path_join(directory, other);
        const char *number = other + strlen(prefix);
        struct stat file;
        if (text_equal(number + strspn(number, "0123456789"), ".draft") &&
            lstat(path, &file) == 0 && time(NULL) - file.st_ctime > ABANDONED_AFTER_S)
            unlink(path);
    }
}

bool files_check_writable(const char *path, failure *why)
{
    if (!*path || path_is_directory(path) || text_ends(path, "/"))
        return FAIL(why, "cannot write \"%s\": it is a directory; name a file", path);
    AUTO_FREE char *target = final_target(path), *directory = path_directory(target);
    if (!is_stream(path) && !path_is_directory(directory))
        return FAIL(why, "cannot write %s: there is no directory %s; create it", path, directory);
    if ((path_exists(path) && access(path, W_OK) != 0) ||
        (!is_stream(path) && access(directory, W_OK) != 0))
        return FAIL(why, "cannot write %s: %s", path, strerror(errno));
    remove_old_drafts(directory, path_name(target));
    return true;
}

char *files_draft_path(const char *path)
{
    AUTO_FREE char *target = final_target(path), *directory = path_directory(target);
    return text_format("%s/.%.200s.%d.draft", directory, path_name(target), (int)getpid());
}

static bool sync_path(const char *path)
{
    AUTO_CLOSE int file = open(path, O_RDONLY | O_CLOEXEC);
    return file >= 0 && fsync(file) == 0;
}

bool files_publish(const char *draft, const char *path, failure *why)
{
    AUTO_FREE char *target = final_target(path), *directory = path_directory(target);
    struct stat previous;
    if (stat(target, &previous) == 0)
        chmod(draft, previous.st_mode & 0777);
    if (!sync_path(draft) || rename(draft, target) != 0) {
        failure_set(why, "cannot write %s: %s", path, strerror(errno));
        unlink(draft);
        return false;
    }
    sync_path(directory);
    return true;
}

bool files_replace(const char *path, const void *data, size_t length, failure *why)
{
    AUTO_FREE char *draft = is_stream(path) ? NULL : files_draft_path(path);
    AUTO_CLOSE int file =
        open(text_or(draft, path), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (file < 0 || !files_write_all(file, data, length)) {
        failure_set(why, "cannot write %s: %s", path, strerror(errno));
        if (draft)
            unlink(draft);
        return false;
    }
    return !draft || files_publish(draft, path, why);
}

char *files_temporary(failure *why)
{
    AUTO_FREE char *path = path_join(text_or(getenv("TMPDIR"), "/tmp"), "bfw-XXXXXX");
    AUTO_CLOSE int file = mkostemp(path, O_CLOEXEC);
    if (file < 0)
        failure_set(why, "cannot create a temporary file %s: %s; set TMPDIR", path,
                    strerror(errno));
    return file < 0 ? NULL : text_copy(path);
}

bool files_have_journal(const char *path)
{
    AUTO_FREE char *log = text_format("%s-wal", path), *journal = text_format("%s-journal", path);
    return files_tree_size(log) > 0 || files_tree_size(journal) > 0;
}
