/* Statements that SQLite and PostgreSQL both take, in one transaction. They are printed, or run
 * on a database. After the first failure nothing more happens, and script_close() reports it. */
#ifndef BFW_SQL_SCRIPT_H
#define BFW_SQL_SCRIPT_H

#include "reporting/reporting.h"
#include <sqlite3.h>

struct script {
    const bfw_host *host;
    FILE *out; /* one of these two is set */
    sqlite3 *database;
    sqlite3_str *statement;
    int32_t status;
};

/* Refuses an output file that writing would harm. */
int32_t script_check_output(const bfw_host *host);

void script_open(struct script *script, const bfw_host *host);
int32_t script_close(struct script *script);

/* Adds to the open statement. The format is SQLite's: %Q is a string, and "%w" a name. */
void script_add(struct script *script, const char *format, ...);
/* Booleans are 0 and 1; lists and maps are JSON. `as_text` puts numbers in quotes too. */
void script_add_value(struct script *script, const bfw_value *value, bool as_text);
void script_end_statement(struct script *script);

/* Whether the database's table is known to lack a column. Always false for SQL text. */
bool script_lacks_column(const struct script *script, const char *table, const char *column);

/* The layouts. `entries` are those of `results.rows`. */
void report_write(struct script *script, const bfw_value *report);
void rows_write(struct script *script, const char *name, const bfw_value *entries);

#endif
