/* SQL, for the store's own modules. */
#ifndef STORE_DATABASE_H
#define STORE_DATABASE_H

#include "store/store.h"

#include <sqlite3.h>

typedef struct cached_statement {
    char *sql;
    sqlite3_stmt *statement;
} cached_statement;

struct store {
    sqlite3 *handle;
    char *path;
    int writer_lock, cleanup_lock, depth;
    bool failed, logging_ahead, unsynced;
    failure error;
    double synced_at, stamp_origin;
    int64_t last_stamp;
    cached_statement *statements;
    size_t statement_count;
};

/* `types` has a letter for each parameter: s text, i int64_t, d double, j JSON. Step the result
 * with db_next() until that is false. */
sqlite3_stmt *db_query(store *db, const char *sql, const char *types, ...);
bool db_next(store *db, sqlite3_stmt *statement);
void db_run(store *db, const char *sql, const char *types, ...);
void db_script(store *db, const char *sql);
/* Every row as a map, with JSON columns parsed. */
json_t *db_rows(store *db, const char *sql, const char *types, ...);
/* The first column of the first row, or 0. */
int64_t db_integer(store *db, const char *sql, const char *types, ...);

const char *db_text(sqlite3_stmt *statement, int column);
json_t *db_json(store *db, sqlite3_stmt *statement, int column);
json_t *db_row(store *db, sqlite3_stmt *statement);
bool db_is_json(const char *declared_type);
void db_fail(store *db);
void db_damaged(store *db);

#endif
