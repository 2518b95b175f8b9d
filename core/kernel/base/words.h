/* Lists of words: commands, comma-separated values and names to choose from. */
#ifndef BASE_WORDS_H
#define BASE_WORDS_H

#include "base/failure.h"
#include "base/value.h"

/* Splits at blanks. Quotes group, and backslashes are literal. */
json_t *words_split_command(const char *text, failure *why);
/* Splits at any of `separators`, trims blanks and drops empty parts. */
json_t *words_split(const char *text, const char *separators);
char *words_join(const json_t *words, const char *separator);
/* "a, b and c", from a list of texts. */
char *words_enumerate(const json_t *words);
/* A line that a POSIX shell reads back as these words. */
char *words_quote(const json_t *words);
/* ` (did you mean "x"?)`, else ` (known: a, b)`, or nothing if there are no names. */
char *words_suggest(const char *typed, const json_t *known);
/* Fails with `unknown KIND "typed"` and a suggestion, after "PLACE: " if there is one. */
bool words_unknown(failure *why, const char *place, const char *kind, const char *typed,
                   const json_t *known);

#endif
