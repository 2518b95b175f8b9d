/* The columns of llama-bench and test-backend-ops, of every generation. */
#ifndef LLAMA_IMPORT_COLUMNS_H
#define LLAMA_IMPORT_COLUMNS_H

#include <bfw/plugin.h>
#include <stdbool.h>

typedef enum column_type {
    COLUMN_UNKNOWN,
    COLUMN_TEXT,
    COLUMN_BOOL,
    COLUMN_INTEGER,
    COLUMN_REAL,
    COLUMN_LIST
} column_type;

typedef struct column {
    const char *name;
    column_type type;
    bool setting;        /* false for times, figures and what goes into a label */
    const char *heading; /* in a Markdown table, where that differs from the name */
    bool fork_only;      /* only ik_llama.cpp has it */
} column;

/* Never NULL: any other name is a setting of unknown type. */
const column *column_find(const char *name);

/* The name of the column that a Markdown table heads so. */
const char *column_for_heading(const char *heading);

/* Copies `row` to *typed, with the types of `llama-bench -o json`. Returns NULL or what is wrong.
 */
const char *columns_give_types(const bfw_host *host, const bfw_value *row, bfw_value **typed);

/* The settings of a typed row, spelt alike whichever format and generation it has. */
bfw_value *columns_settings(const bfw_host *host, const bfw_value *typed);

/* A row's time as 2026-01-31T12:00:00Z, or NULL. */
const char *columns_time(const bfw_host *host, const bfw_value *row);

/* `text` as bfw_record.time wants it, if all of it has the strptime() `format`; else NULL. */
const char *columns_parse_time(const bfw_host *host, const char *text, const char *format);

#endif
