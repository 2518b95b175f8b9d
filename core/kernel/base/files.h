/* Paths, and checked reading and writing. */
#ifndef BASE_FILES_H
#define BASE_FILES_H

#include "base/failure.h"
#include "base/value.h"

void files_close(int *descriptor);
#define AUTO_CLOSE CLEANUP(files_close)

char *path_join(const char *directory, const char *name);
char *path_directory(const char *path);
const char *path_name(const char *path);
/* Prefixes the current directory; resolves no links. */
char *path_absolute(const char *path);
/* Expands a leading "~/". */
char *path_with_home(const char *path);
bool path_exists(const char *path);
bool path_is_file(const char *path);
bool path_is_directory(const char *path);
/* Whether both name one file, or would once it is created. */
bool path_same(const char *a, const char *b);
/* By spelling alone. */
bool path_is_below(const char *path, const char *directory);

/* Fails past `limit` bytes. */
bool files_read(const char *path, size_t limit, buffer *out, failure *why);
/* A small file such as those of /proc, without trailing blanks; NULL if it cannot be read. */
char *files_read_small(const char *path);
/* The sorted names in a directory; empty if it cannot be read. */
json_t *files_list(const char *directory);
int64_t files_tree_size(const char *path);

bool files_write_all(int descriptor, const void *data, size_t length);
bool files_read_all(int descriptor, void *data, size_t length);
bool files_make_directory(const char *path, failure *why);
bool files_remove_tree(const char *path);
/* Copies the content and permissions of a regular file. */
bool files_copy(const char *from, const char *to, failure *why);

/* Whether a program keeps changes to it in a file beside it, so that a copy would be incomplete. */
bool files_have_journal(const char *path);

/* Whether files_replace() is going to work, found without touching `path`. Clears away the
 * drafts of it that a crash left. */
bool files_check_writable(const char *path, failure *why);
/* The hidden name beside `path` under which it is prepared. */
char *files_draft_path(const char *path);
/* Syncs the draft and renames it to `path`. A failure removes the draft. */
bool files_publish(const char *draft, const char *path, failure *why);
/* Afterwards `path` holds all of the data, or what it held before. */
bool files_replace(const char *path, const void *data, size_t length, failure *why);

/* Creates an empty file in $TMPDIR, for the caller to remove. */
char *files_temporary(failure *why);

#endif
