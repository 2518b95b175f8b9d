/* A table that was found in text, and the results in its rows. */
#ifndef LLAMA_IMPORT_TABLE_H
#define LLAMA_IMPORT_TABLE_H

#include "cells.h"
#include "headings.h"
#include "readings.h"
#include "source.h"

typedef struct table_row {
    struct table_row *next;
    size_t line;
    const char *text;
    const char *side;               /* what a diff, a remark or a subheading calls it, or NULL */
    const struct table_row *leader; /* the row above whose first cells it leaves out, or NULL */
    size_t left_out;                /* how many of its first cells are empty */
} table_row;

typedef struct table {
    struct table *next;
    size_t line;
    char *header;
    const char *caption;    /* a short line above it, or NULL */
    const char *subheading; /* the last that names a side, or NULL */
    ruling style;           /* its prefix is NULL until a second line has been seen */
    table_row *rows, *last_row;
    bfw_value *shared;   /* columns that all its rows get, from the text around it */
    bfw_value *settings; /* the same, for what is no column of the tool's */
    bool logged;         /* a scenario log says what was run */

    /* From table_survey(). */
    const char *tool;
    heading headings[MOST_COLUMNS];
    size_t width;
    bool sided; /* it has speeds of several sides, such as before and after */
    bool too_wide;
} table;

#define EACH_TABLE(one, first) for (table * (one) = (first); one; (one) = (one)->next)
#define EACH_COLUMN(column, found)                                                                 \
    for (__auto_type(column) = (found)->headings; (column) < (found)->headings + (found)->width;   \
         (column)++)

/* Works out what each column holds. False if it is too wide, or if none holds a speed. `tool`
 * describes llama-bench. */
bool table_survey(const bfw_host *host, table *found, const bfw_value *tool);

/* The column of that name, or NULL. */
const heading *table_column(const table *found, const char *name);

/* The changed side counts as last, wherever it stands. NULL if no column holds a speed. */
const heading *table_last_speed(const table *found);

/* Fills `cells` with a text for each column. Returns NULL, or what is wrong. */
const char *table_split_row(const bfw_host *host, const table *found, const table_row *row,
                            const char **cells);

/* What all rows have in that column; NULL if they differ. */
const char *table_only_value(const bfw_host *host, const table *found, const heading *head);

/* Gets one result; or NULL, and why the row at `line` is lost. */
typedef void table_visitor(void *user, table *found, size_t line, reading *result,
                           const char *fault);

/* A row has a result for each side, and for each test that heads a column. */
void table_each_result(source *from, table *found, table_visitor *call, void *user);

void table_record(source *from, table *found);

#endif
