/* The cells of one line of a pasted table. */
#ifndef LLAMA_IMPORT_CELLS_H
#define LLAMA_IMPORT_CELLS_H

#include <bfw/plugin.h>
#include <stdbool.h>

/* Blanks, dashes, arrows, operators and emoji, which join two speeds or two halves of a
 * number. Box drawing is left out, since a console's code page turns a ± into that. */
#define SYMBOL "[\\x{2000}-\\x{24ff}\\x{25a0}-\\x{303f}\\x{ff00}-\\x{ff5e}\\x{1f000}-\\x{1ffff}×»]"
#define NOT_ASCII "[^\\x00-\\x7f]"

/* Consoles and forums mangle the sign in many ways. */
#define PLUS_MINUS                                                                                 \
    "(?:\\+/?-|\\?+|&plusmn;|&#177;|\\\\pm|(?=" NOT_ASCII "*±|(?!" SYMBOL "))" NOT_ASCII "{1,12})"

/* How the lines of one table are written. */
typedef struct ruling {
    char separator;     /* a bar or a tab */
    bool bordered;      /* a line has a bar at each end */
    const char *prefix; /* what stands before each line, such as "> " or a log's time */
} ruling;

/* Cuts off the backticks that close a fence or a code span, in place. */
void cells_drop_fence(char *line);

/* Cuts off what follows the last bar, in place, if `model` ends with a bar and has as many. */
void cells_drop_remark(char *line, const char *model);

/* The ruling of `header`, given another `line` of its table. */
ruling cells_ruling(const bfw_host *host, const char *header, const char *line);

/* What follows the part that `line` shares with `model`. Any number stands for any other. */
const char *cells_after_shared(const char *line, const char *model);

/* A list of texts, without blanks and emphasis around them. */
const bfw_value *cells_split(const bfw_host *host, const ruling *style, const char *line);

/* Reads "12.50" or "12.50 ± 0.20" into `figure`, with NaN for a missing deviation. A sign and a
 * unit may go with it. Returns that unit or "", and NULL if the cell is anything else. */
const char *cells_read_figure(const bfw_host *host, const char *cell, bfw_figure *figure);

/* Whether a cell says that there is no value. */
bool cells_is_blank(const bfw_host *host, const char *cell);

/* "2.75 MiB" or "1.44 M" as a whole number; other text stays as it is. */
const bfw_value *cells_read_amount(const bfw_host *host, const char *cell);

#endif
