#include "system/ages.h"

#include "base/files.h"

#include <fcntl.h>
#include <sys/stat.h>

enum { STEP_NS = 1000, SECOND_NS = 1000000000 };

typedef struct aged_file {
    char *path;
    struct timespec time;
} aged_file;

typedef struct aged_files {
    aged_file *items;
    size_t count;
} aged_files;

static void add_files(aged_files *all, const char *directory)
{
    AUTO_JSON json_t *names = files_list(directory);
    EACH_ITEM (name, names) {
        AUTO_FREE char *path = path_join(directory, json_string_value(name));
        struct stat file;
        if (text_ends(path, "/.git") || lstat(path, &file) != 0)
            continue;
        if (S_ISDIR(file.st_mode))
            add_files(all, path);
        else
            APPEND(all->items, all->count, (aged_file){text_copy(path), file.st_mtim});
    }
}

static int by_time(const void *one, const void *other)
{
    struct timespec a = ((const aged_file *)one)->time, b = ((const aged_file *)other)->time;
    return a.tv_sec != b.tv_sec ? (a.tv_sec > b.tv_sec ? 1 : -1) : (int)(a.tv_nsec - b.tv_nsec);
}

void ages_renew(const char *top, struct timespec start)
{
    aged_files all = {0};
    /* A file system that keeps only whole seconds would lose the order. */
    if (start.tv_nsec)
        add_files(&all, top);
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, by_time);
    int64_t ns = start.tv_nsec;
    for (size_t i = 0; i < all.count; i++) {
        ns += i && by_time(&all.items[i - 1], &all.items[i]) ? STEP_NS : 0;
        struct timespec time = {start.tv_sec + ns / SECOND_NS, ns % SECOND_NS};
        utimensat(AT_FDCWD, all.items[i].path, (struct timespec[]){time, time},
                  AT_SYMLINK_NOFOLLOW);
        free(all.items[i].path);
    }
    free(all.items);
}
