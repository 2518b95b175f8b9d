/* Text as a terminal shows it. All of it is valid UTF-8. */
#ifndef BFW_TABLE_TEXT_H
#define BFW_TABLE_TEXT_H

#include "reporting/reporting.h"

/* `text` with its control characters spelt out, as "\x1b", but for those in `kept`. Tabs and
 * line breaks become blanks. */
const char *text_visible(const bfw_host *host, const char *text, const char *kept);

/* Visible text on one line, without blanks at its ends. NULL is taken as empty. */
const char *text_line(const bfw_host *host, const char *text);

/* The columns that `length` bytes of visible text take. */
size_t text_width(const char *text, size_t length);

/* The width of the widest word; with `figures_only`, of the widest that is a figure. */
size_t text_widest_word(const char *text, bool figures_only);

/* Takes from `*text` a first line of at most `width` columns, and returns its length in bytes.
 * It breaks at a blank if it can, then after punctuation, and always takes something. */
size_t text_take_line(const char **text, size_t width);

void text_repeat(FILE *out, const char *piece, size_t times);

#endif
