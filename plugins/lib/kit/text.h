/* Plain text. Nothing here needs a host. */
#ifndef KIT_TEXT_H
#define KIT_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* Whether both are given, and equal. */
bool text_is(const char *text, const char *other);

/* Whether `text` is one of `names`, which end with NULL. */
bool text_among(const char *text, const char *const *names);

bool text_begins(const char *text, const char *prefix);

/* What follows `prefix`, or NULL if `text` starts otherwise. */
const char *text_after(const char *text, const char *prefix);

/* The edits of one byte that turn `typed`, in either case, into the lower-case `name`. */
size_t text_distance(const char *typed, const char *name);

/* Whether a Unicode code point is a control character, on which a terminal might act. */
bool text_is_control(int32_t code);

/* Prints UTF-8 text with each control character but the line feed spelt out, as in \x1b. */
void text_print_visible(FILE *out, const char *text);

enum quoting {
    QUOTE_FOR_SH,
    QUOTE_FOR_BASH_ON_ONE_LINE, /* control characters become $'\x0a' */
};

/* Prints a word so that a shell reads it back unchanged. */
void text_print_quoted(FILE *out, const char *word, enum quoting quoting);

#endif
