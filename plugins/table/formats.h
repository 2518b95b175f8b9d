/* The formats, as data. */
#ifndef BFW_TABLE_FORMATS_H
#define BFW_TABLE_FORMATS_H

#include "escape.h"

/* A line across the table. Absent if `begin` is NULL; `begin` alone if `fill` is NULL. */
struct rule {
    const char *begin, *fill, *joint, *end;
};

/* What surrounds the cells of a row. `left` or `right`, if given, opens each cell so aligned. */
struct row_marks {
    const char *begin, *joint, *end, *left, *right;
};

/* A table in the manner of Python's tabulate. */
struct frame {
    struct rule above, below_titles, between_rows, below;
    const struct row_marks *titles, *row;
    size_t padding;
    bool colons;             /* the rule below the titles shows the alignment */
    bool tabular;            /* it opens a LaTeX tabular */
    const char *blank_first; /* stands for an empty first cell */
};

/* A language for the text around the tables. The strings are printf formats for one text. */
struct markup {
    escape_rule *escape;
    bool escapes_padded; /* tabulate escapes HTML and LaTeX itself, after padding */
    const char *title, *caption, *paragraph;
    const char *list_begin, *item, *list_end;
    const char *verbatim; /* a line to be copied, such as a command */
    escape_rule *escape_verbatim;
    escape_rule *escape_note; /* NULL where `escape` serves for notes too */
};

enum format_kind { FORMAT_ALIGNED, FORMAT_FRAMED, FORMAT_TSV, FORMAT_CSV };

struct format {
    const char *name;
    enum format_kind kind;
    const struct markup *markup;
    struct frame frame;
};

/* The format that the option names. NULL once an unknown one has been refused. */
const struct format *format_chosen(const bfw_host *host);

#endif
