/* Building one of the tables that reporters get, a cell at a time. */
#ifndef REPORT_TABLE_H
#define REPORT_TABLE_H

#include "report/results.h"

typedef enum column_kind {
    COLUMN_NAME,   /* says what a row is; moves into the heading if all rows share it */
    COLUMN_TEXT,   /* left-aligned */
    COLUMN_NUMBER, /* right-aligned */
} column_kind;

typedef struct column {
    const char *title;
    column_kind kind;
    int priority; /* a narrow window drops the highest first */
} column;

typedef struct table_column {
    char *title;
    column_kind kind;
    int priority;
    json_t *texts, *tones; /* by row; null or missing for an empty cell */
} table_column;

typedef struct table {
    table_column *columns;
    size_t column_count, row_count;
    const json_t *titles; /* other titles for some columns, or NULL */
} table;

table table_new(void);
void table_add_row(table *grid);
/* Columns appear in the order of their first cell, names before the rest. NULL is empty. */
void table_set(table *grid, column where, const char *text);
void table_set_toned(table *grid, column where, const char *text, const char *tone);
void table_set_format(table *grid, column where, const char *format, ...) PRINTF_LIKE(3);
/* A COLUMN_NAME cell for each member of the map. */
void table_set_names(table *grid, const json_t *map);

/* Frees the table and gives its JSON, without the columns that stayed empty. */
json_t *table_finish(table *grid, const char *id, const char *title, bool hoist);
/* The same, added to the results' tables unless it has no rows. */
void table_publish(table *grid, result_set *results, const char *id, const char *title);

#endif
