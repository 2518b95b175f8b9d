/* Strings. A returned `char *` belongs to the caller. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/memory.h"

#include <stdarg.h>

/* Starts zeroed. `data` is NUL-terminated once anything has been added. */
typedef struct buffer {
    char *data;
    size_t length, capacity;
} buffer;

void buffer_add(buffer *out, const void *data, size_t length);
void buffer_text(buffer *out, const char *text);
void buffer_format(buffer *out, const char *format, ...) PRINTF_LIKE(2);
/* Adds `separator` unless the buffer is empty. */
void buffer_separate(buffer *out, const char *separator);
void buffer_cut(buffer *out, size_t length);
const char *buffer_view(const buffer *out);
char *buffer_take(buffer *out);
void buffer_free(buffer *out);
#define AUTO_BUFFER CLEANUP(buffer_free)

/* NULL stays NULL. */
char *text_copy(const char *text);
char *text_slice(const char *text, size_t length);
char *text_format(const char *format, ...) PRINTF_LIKE(1);
char *text_vformat(const char *format, va_list arguments);
/* Frees *target and stores a copy of `text`. */
void text_assign(char **target, const char *text);

/* Two NULLs are equal. */
bool text_equal(const char *a, const char *b);
bool text_starts(const char *text, const char *prefix);
bool text_ends(const char *text, const char *suffix);
const char *text_or(const char *text, const char *fallback);
const char *text_plural(size_t count);

/* The length of the longest prefix that is UTF-8 without NUL. */
size_t text_valid_length(const char *data, size_t length);
/* Replaces NUL and invalid bytes with U+FFFD. */
char *text_valid(const char *data, size_t length);
/* Replaces control characters, so that printing is safe. Keeps tabs and newlines if asked. */
char *text_printable(const char *text, bool keep_lines);
/* With `whole_word`, a match that touches a letter, a digit or "_" stays. */
char *text_replace(const char *text, const char *from, const char *to, bool whole_word);

/* The whole text as a decimal number. */
bool text_to_integer(const char *text, int64_t *number);
bool text_to_number(const char *text, double *number);

#endif
