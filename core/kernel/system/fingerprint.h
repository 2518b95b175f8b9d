/* Short texts that change whenever a file or a directory does. */
#ifndef SYSTEM_FINGERPRINT_H
#define SYSTEM_FINGERPRINT_H

#include "base/digest.h"

/* Parts that release 1.0 did not know. Its takes lack them, whatever they held. */
#define PART_NAMED "named programs"
#define PART_NAMED_LIBRARIES "their libraries"
#define PART_PACKAGES "packages"
#define PART_BUILD_TOOLS "build tools"
#define PART_HIDDEN "hidden values"
#define PART_FOLDERS "input folders"

typedef enum print_kind {
    PRINT_CONTENT,  /* SHA-256. A large file is remembered in the cache while it stays untouched. */
    PRINT_STAT,     /* sizes and modification times; a directory is walked */
    PRINT_LISTING,  /* the names in a directory */
    PRINT_PRESENCE, /* only whether there is such a file */
} print_kind;

/* `watched`, unless NULL, is a map that learns of the file, for fingerprint_first_changed(). */
bool fingerprint_file(const char *path, print_kind kind, json_t *watched, identifier *print,
                      failure *why);
/* One print for the content of several files, whatever their order and place. */
bool fingerprint_contents(const json_t *paths, json_t *watched, identifier *print, failure *why);
/* The names of the subdirectories in all that was walked, which its prints lack. Empty if there
 * are none. */
identifier fingerprint_folders(const json_t *watched);
/* The first watched file whose print is another now, or NULL. */
const char *fingerprint_first_changed(const json_t *watched);
/* Changes when the file is written, replaced or linked; empty if it is missing. */
identifier fingerprint_inode(const char *path);
/* A part that is given twice holds both values. */
void fingerprint_add_part(json_t *parts, const char *part, const char *value);

#endif
