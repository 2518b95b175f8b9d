/* Model files on disk, and what is known of where they came from. */
#ifndef LLAMA_MODELS_DISK_H
#define LLAMA_MODELS_DISK_H

#include "model.h"

typedef struct disk_file {
    bool exists; /* as a regular file; else `error` says what is wrong */
    int error;   /* an errno */
    int64_t bytes;
    const char *stamp;   /* size and modification time */
    const char *version; /* the server's, from the name of its blob or from its receipt; or NULL */
    const char *source;  /* from its receipt, or NULL */
} disk_file;

/* Fills in all but `version` and `source`. */
disk_file disk_stat(const bfw_host *, const char *path);
disk_file disk_inspect(const bfw_host *, const char *path);

/* Notes beside `path` where the file now at `content` came from. The receipt is void once that file
 * changes. These four return 0 or an errno. */
int disk_write_receipt(const bfw_host *, const char *path, const char *content, const char *source,
                       const char *version);
int disk_write_text(const bfw_host *, const char *path, const char *text);
/* Syncs `partial` and renames it, so only a whole file has the final name, even after a power cut.
 */
int disk_publish(const char *partial, const char *path);
int disk_make_directory(const bfw_host *, const char *path);

/* The start of a small file; empty if it cannot be read. */
const char *disk_read_text(const bfw_host *, const char *path);

/* The paths that are `prefix`, taken literally, followed by a match of `pattern`. */
const bfw_value *disk_glob(const bfw_host *, const char *prefix, const char *pattern);

const char *disk_absolute(const bfw_host *, const char *path);
const char *disk_parent(const bfw_host *, const char *path);
/* `name` in the user's cache directory. */
const char *disk_user_cache(const bfw_host *, const char *name);
/* A variable's value; NULL if it is unset or empty. */
const char *disk_setting(const char *name);

#endif
