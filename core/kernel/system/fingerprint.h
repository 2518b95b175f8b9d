/* Short texts that change whenever a file, a directory or a program does. */
#ifndef SYSTEM_FINGERPRINT_H
#define SYSTEM_FINGERPRINT_H

#include "base/digest.h"

/* SHA-256. A large file is read once, and remembered in the cache while it stays untouched. */
bool fingerprint_content(const char *path, identifier *print, failure *why);
/* Sizes and modification times, without reading. A directory is walked. */
bool fingerprint_stat(const char *path, identifier *print, failure *why);
/* Changes when the file is written or replaced; empty if it is missing. */
identifier fingerprint_inode(const char *path);

/* The files that decide what `argv` does, as {program, libraries: [], scripts: []}. */
json_t *fingerprint_program_files(const char *const *argv, const json_t *variables,
                                  const char *directory, failure *why);
/* One print for the content of several files, whatever their order and place. */
bool fingerprint_contents(const json_t *paths, identifier *print, failure *why);

#endif
