/* Which columns a comparison shows, and the order of its rows. For llama-bench these are the
 * choices of llama.cpp's compare-llama-bench.py. */
#ifndef LLAMA_IMPORT_LAYOUT_H
#define LLAMA_IMPORT_LAYOUT_H

#include "llama-rows/label.h"

/* A row of the request. */
typedef struct layout_row {
    size_t index;
    const bfw_value *pair;
    test_label test;
    const bfw_value *settings, *labels; /* of the pair */
} layout_row;

typedef struct layout {
    const bfw_host *host;
    layout_row *rows;
    size_t row_count;
    const char **columns; /* names of settings and labels */
    size_t column_count;
} layout;

/* Chooses columns and sorts the rows. Returns NULL, or what is wrong with the request's `show`. */
const char *layout_make(layout *table, const bfw_host *host, const bfw_value *request);

/* A row's setting or label, or NULL. */
const bfw_value *layout_value(const layout *table, size_t row, const char *name);

/* Whether two rows agree in all the chosen columns. */
bool layout_alike(const layout *table, size_t first, size_t second);

#endif
