/* A table of the results, as cells that are safe to print and measured. */
#ifndef BFW_TABLE_GRID_H
#define BFW_TABLE_GRID_H

#include "escape.h"

struct cell {
    const char *text;
    size_t width;
};

struct column {
    bool right; /* aligned right: it holds figures */
    int64_t priority;
    size_t width;       /* of the widest cell, title included, until a layout changes it */
    struct cell *cells; /* the title, then one for each row */
};

struct grid {
    size_t column_count, line_count; /* the titles are line 0 */
    struct column *columns;
    const bfw_value *tones;
};

/* `rule` escapes every cell; `blank_first`, if given, stands for an empty first cell. */
struct grid grid_load(const bfw_host *host, const bfw_value *table, escape_rule *rule,
                      const char *blank_first);

#endif
