/*
 * Configuration text, rewritten so that every libconfig version reads it alike and none drops or
 * changes a part in silence: libconfig wraps large integers, takes "010" for octal, joins
 * ["a" "b"], and reports success after an unclosed comment.
 */
#ifndef PLAN_SOURCE_H
#define PLAN_SOURCE_H

#include "base/failure.h"
#include "base/value.h"

typedef struct source_line {
    const char *file;
    unsigned number;
} source_line;

/* Starts zeroed. */
typedef struct source {
    buffer text;
    source_line *lines; /* where each line of `text` came from */
    size_t line_count;
    json_t *files; /* the content of each file that was read, by name */
} source;

bool source_read(source *out, const char *path, failure *why);
/* Text that is in no file, and so may include none. */
bool source_add(source *out, const char *name, const char *text, failure *why);
/* "file:line" of a line of `text`, counted from 1. */
char *source_place(const source *text, size_t line);
/* Warns of a number that looks like a version or a name, such as 2.10 or 007, and loses a zero. */
void source_doubt_number(const char *place, const char *word);
void source_free(source *text);

#endif
