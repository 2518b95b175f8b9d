/* Numbers as programs print them, and whether a pattern has taken all of one. */
#ifndef PROGRAM_NUMBERS_H
#define PROGRAM_NUMBERS_H

#include "program/search.h"

/* A number with separators is never read: 1,234 could be either of two values. */
#define NUMBERS_REMEDY "run the program in the C locale, with env = { LC_ALL = \"C\"; }"

/* What only a locale or a formatter puts between digits, as the inside of a character class. */
#define NUMBERS_SEPARATORS ",'_\\x{2019}\\x{a0}\\x{2009}\\x{202f}\\x{66b}\\x{66c}\\x{fffd}"

typedef struct {
    const bfw_host *host;
    search written, ornaments, not_finite;
} numbers;

numbers numbers_start(const bfw_host *);
void numbers_free(numbers *);

/* Why the figure is not one whole, finite number, or NULL. */
const char *numbers_fault(numbers *, const capture *);

/* `line` without exponents, and with the separators between its digits replaced by `with` ("" or
 * "."). NULL if it has none. */
const char *numbers_simplify(numbers *, const char *line, const char *with);
/* `line` with `number` in place of each nan and inf. NULL if it has none. */
const char *numbers_make_finite(numbers *, const char *line, const char *number);

#endif
