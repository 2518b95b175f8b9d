/* Bundles: tar files that hold a store's tables as JSON lines, reports and SHA256SUMS. */
#ifndef BUNDLE_BUNDLE_H
#define BUNDLE_BUNDLE_H

#include "store/store.h"

#define BUNDLE_FORMAT "bfw-bundle/1"
#define BUNDLE_SUMS "SHA256SUMS"
#define BUNDLE_MANIFEST "bundle.json"

#define BUNDLE_MOST_BYTES ((int64_t)8 << 30)
enum { BUNDLE_MOST_ENTRIES = 10000, BUNDLE_LONGEST_ROW = 32 << 20 };

typedef struct bundle_file {
    char *name;
    buffer content;
} bundle_file;

/* Whether the name ends as a bundle's does, and the file can be written. */
bool bundle_check_path(const char *path, failure *why);
/* The same store and files give the same bytes. */
bool bundle_write(const char *path, store *db, const bundle_file *files, size_t file_count,
                  failure *why);

/* Whether the file starts as a tar, gzip or zstd file does. */
bool bundle_recognise(const char *path);
/* Adds a line to `problems` for each damaged, missing or extra file. False if it is refused
 * outright. Nothing is ever unpacked. */
bool bundle_verify(const char *path, json_t *problems, size_t *file_count, failure *why);
/* Verifies it, and then adds its rows. */
bool bundle_import(const char *path, store *db, size_t *new_runs, failure *why);

#endif
