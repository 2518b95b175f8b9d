/* The ways to print results. */
#ifndef BFW_TABLE_PRINT_H
#define BFW_TABLE_PRINT_H

#include "formats.h"

struct printer {
    const bfw_host *host;
    FILE *out;
    const struct format *format;
    size_t width; /* SIZE_MAX where nothing needs to fit */
    bool color;
};

/* Everything, with the text around the tables. */
void page_print(const struct printer *printer, const bfw_value *results);

/* One table: as tabulate lays it out, fitted to the window, or as CSV. */
void tabulate_print(const struct printer *printer, const bfw_value *table);
void aligned_print(const struct printer *printer, const bfw_value *table);
void csv_print(const struct printer *printer, const bfw_value *table);

/* Visible text after `lead`, wrapped to the window with a hanging indent. `tone` is one of a
 * table's tones, or "bold". */
void aligned_print_prose(const struct printer *printer, const char *lead, const char *text,
                         const char *tone);

#endif
