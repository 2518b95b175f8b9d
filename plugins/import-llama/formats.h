/* A reader for each format. All of them stream, and pass what they find to source_row(). */
#ifndef LLAMA_IMPORT_FORMATS_H
#define LLAMA_IMPORT_FORMATS_H

#include "source.h"

/* Rows in JSON: an array, a row to a line, or arrays inside a script's own objects. */
int32_t import_json(source *from);

/* Matches the header line, with the separator as its group. */
#define CSV_HEADER "(?i)(?|([,;\\t]) *\"?avg_ts\"? *(?:\\1|\\r?$)|^\"?avg_ts\"? *([,;\\t]))"

int32_t import_csv(source *from);

/* INSERT statements, as the tools print them or as a database dumps them. */
int32_t import_sql(source *from);

/* What is printed for people: tables and test-backend-ops' lines, among other text. */
int32_t import_text(source *from);

int32_t import_sqlite(source *from);

/* Whether the SQLite database at `path` has a table of either tool. */
bool import_sqlite_has_results(const bfw_host *host, const char *path);

/* The list_revisions hook, for a database. */
int32_t import_sqlite_revisions(const bfw_host *host, const bfw_input *input);

#endif
