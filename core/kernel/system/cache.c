#include "system/cache.h"

#include "base/clock.h"
#include "base/digest.h"
#include "base/files.h"
#include "base/notice.h"
#include "system/interrupt.h"
#include "system/process.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#define IN_USE_LOCK "in use"

const char *cache_directory(void)
{
    static char *directory;
    if (directory)
        return directory;
    const char *own = getenv("BFW_CACHE"), *shared = getenv("XDG_CACHE_HOME");
    AUTO_FREE char *chosen = own && *own ? text_copy(own)
                             : shared && *shared
                                 ? path_join(shared, "bfw")
                                 : path_join(text_or(getenv("HOME"), "."), ".cache/bfw");
    directory = path_absolute(chosen);
    return directory;
}

char *cache_path(const char *kind, const char *name)
{
    return text_format("%s/%s%s%s", cache_directory(), kind, *name ? "/" : "", name);
}

static int open_lock(const char *name, failure *why)
{
    AUTO_FREE char *directory = cache_path("locks", "");
    AUTO_FREE char *path = cache_path("locks", identifier_of_text(name).hex);
    if (!files_make_directory(directory, why)) {
        failure_set(why, "%s; set BFW_CACHE to a directory that you can write", why->text);
        return -1;
    }
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock < 0)
        failure_set(why, "cannot create %s: %s", path, strerror(errno));
    return lock;
}

int cache_lock(const char *name, failure *why)
{
    int lock = open_lock(name, why);
    while (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) != 0) {
        int error = errno;
        AUTO_FREE char *activity = text_format("waiting for another bfw: %s", name);
        notice_activity(activity, 0, 0, NULL);
        if (error != EWOULDBLOCK || !interrupt_sleep(0.1)) {
            failure_set(why, "cannot lock %s in %s: %s", name, cache_directory(), strerror(error));
            files_close(&lock);
        }
    }
    return lock;
}

void cache_mark_in_use(void)
{
    failure ignored; /* a campaign that needs no cache runs without one */
    int lock = open_lock(IN_USE_LOCK, &ignored);
    if (lock >= 0)
        flock(lock, LOCK_SH);
}

void cache_own(const char *kind, const char *name, const char *about, int64_t bytes,
               const char *const *remove)
{
    AUTO_JSON json_t *entry =
        json_pack("{s:o, s:o, s:o, s:I, s:s, s:o}", "kind", value_text(kind), "name",
                  value_text(name), "about", value_text(about), "bytes", (json_int_t)bytes, "made",
                  clock_utc().text, "remove", value_words(remove));
    AUTO_FREE char *text = value_dump(entry, VALUE_COMPACT), *directory = cache_path("owned", "");
    AUTO_FREE char *path = path_join(directory, identifier_of_text(name).hex);
    failure why;
    if (!files_make_directory(directory, &why) || !files_replace(path, text, strlen(text), &why))
        notice(NOTICE_WARNING, "%s; `bfw cache` will not list %s", why.text, name);
}

json_t *cache_list(void)
{
    json_t *entries = json_array();
    AUTO_FREE char *directory = cache_path("owned", "");
    AUTO_JSON json_t *files = files_list(directory);
    EACH_ITEM (file, files) {
        AUTO_FREE char *path = path_join(directory, json_string_value(file));
        AUTO_FREE char *text = files_read_small(path);
        AUTO_JSON json_t *entry = value_parse(text);
        const char *name = value_get_text(entry, "name");
        bool is_path = !json_array_size(value_get(entry, "remove"));
        if (!name || (is_path && !path_exists(name)))
            continue;
        if (is_path)
            value_set(entry, "bytes", json_integer(files_tree_size(name)));
        value_push(entries, json_incref(entry));
    }
    return entries;
}

static bool remove_entry(const json_t *entry, failure *why)
{
    const char *name = value_get_text(entry, "name");
    AUTO_FREE const char **command = value_to_words(value_get(entry, "remove"));
    AUTO_FREE char *output = command[0] ? process_output(command, 0, why) : NULL;
    /* Only bfw's own directories are removed whole; a plugin's entry is one file. */
    bool removed = command[0]                               ? output != NULL
                   : path_is_below(name, cache_directory()) ? files_remove_tree(name)
                                                            : unlink(name) == 0;
    if (!removed)
        return FAIL(why, "cannot remove %s: %s", name, command[0] ? why->text : strerror(errno));
    AUTO_FREE char *listing = cache_path("owned", identifier_of_text(name).hex);
    unlink(listing);
    return true;
}

bool cache_prune(int64_t *freed_bytes, failure *why)
{
    AUTO_CLOSE int lock = open_lock(IN_USE_LOCK, why);
    if (lock < 0)
        return false;
    if (flock(lock, LOCK_EX | LOCK_NB) != 0)
        return FAIL(why, "a running bfw is using %s; prune when it has finished",
                    cache_directory());
    AUTO_JSON json_t *entries = cache_list();
    size_t stuck = 0;
    EACH_ITEM (entry, entries) {
        if (remove_entry(entry, why)) {
            *freed_bytes += value_get_integer(entry, "bytes");
        } else {
            notice(NOTICE_WARNING, "%s", why->text);
            stuck++;
        }
    }
    AUTO_FREE char *digests = cache_path("digests", "");
    files_remove_tree(digests);
    return !stuck || FAIL(why, "%zu item%s could not be removed", stuck, text_plural(stuck));
}
