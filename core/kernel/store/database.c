#include "store/database.h"

#include <errno.h>

#define RECOVERY "`sqlite3 FILE .recover` saves what is left"

void db_fail(store *db)
{
    if (db->failed)
        return;
    int code = sqlite3_errcode(db->handle) & 0xFF, system = sqlite3_system_errno(db->handle);
    bool full = code == SQLITE_FULL ||
                (code == SQLITE_IOERR && (system == ENOSPC || system == EFBIG || system == EDQUOT));
    db->failed = true;
    failure_set(
        &db->error, "%s: %s%s", db->path, full ? "the disk is full" : sqlite3_errmsg(db->handle),
        full ? "; free some space and run the same command again: every finished run is kept"
        : code == SQLITE_READONLY
            ? "; make it and its directory writable, or choose another with --store"
        : code == SQLITE_CORRUPT ? "; " RECOVERY
                                 : "");
}

void db_damaged(store *db)
{
    if (!db->failed)
        failure_set(&db->error, "%s is damaged; " RECOVERY, db->path);
    db->failed = true;
}

static sqlite3_stmt *prepare(store *db, const char *sql)
{
    for (size_t i = 0; i < db->statement_count; i++)
        if (text_equal(db->statements[i].sql, sql)) {
            sqlite3_reset(db->statements[i].statement);
            return db->statements[i].statement;
        }
    sqlite3_stmt *statement;
    if (sqlite3_prepare_v2(db->handle, sql, -1, &statement, NULL) != SQLITE_OK) {
        db_fail(db);
        return NULL;
    }
    APPEND(db->statements, db->statement_count, (cached_statement){text_copy(sql), statement});
    return statement;
}

static sqlite3_stmt *bind(store *db, const char *sql, const char *types, va_list arguments)
{
    sqlite3_stmt *statement = db->failed ? NULL : prepare(db, sql);
    for (int slot = 1; statement && types[slot - 1]; slot++) {
        char type = types[slot - 1];
        if (type == 's') {
            sqlite3_bind_text(statement, slot, va_arg(arguments, const char *), -1,
                              SQLITE_TRANSIENT);
        } else if (type == 'i') {
            sqlite3_bind_int64(statement, slot, va_arg(arguments, int64_t));
        } else if (type == 'd') {
            sqlite3_bind_double(statement, slot, va_arg(arguments, double));
        } else {
            const json_t *value = va_arg(arguments, const json_t *);
            sqlite3_bind_text(
                statement, slot,
                value && !json_is_null(value) ? value_dump(value, VALUE_COMPACT) : NULL, -1, free);
        }
    }
    return statement;
}

#define BIND_ARGUMENTS(statement)                                                                  \
    va_list arguments;                                                                             \
    va_start(arguments, types);                                                                    \
    sqlite3_stmt *statement = bind(db, sql, types, arguments);                                     \
    va_end(arguments)

sqlite3_stmt *db_query(store *db, const char *sql, const char *types, ...)
{
    BIND_ARGUMENTS(statement);
    return statement;
}

/* SQLite checks its own structure, but not what the cells hold. A lost sector reads as zeros. */
static bool has_zeroed_text(sqlite3_stmt *statement)
{
    for (int column = 0; column < sqlite3_column_count(statement); column++)
        if (sqlite3_column_type(statement, column) == SQLITE_TEXT &&
            strlen(db_text(statement, column)) != (size_t)sqlite3_column_bytes(statement, column))
            return true;
    return false;
}

bool db_next(store *db, sqlite3_stmt *statement)
{
    if (!statement)
        return false;
    int result = db->failed ? SQLITE_DONE : sqlite3_step(statement);
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        db_fail(db);
    if (result == SQLITE_ROW && has_zeroed_text(statement))
        db_damaged(db);
    if (result != SQLITE_ROW)
        sqlite3_reset(statement);
    return result == SQLITE_ROW;
}

void db_run(store *db, const char *sql, const char *types, ...)
{
    BIND_ARGUMENTS(statement);
    while (db_next(db, statement))
        continue;
}

void db_script(store *db, const char *sql)
{
    if (!db->failed && sqlite3_exec(db->handle, sql, NULL, NULL, NULL) != SQLITE_OK)
        db_fail(db);
}

json_t *db_rows(store *db, const char *sql, const char *types, ...)
{
    BIND_ARGUMENTS(statement);
    json_t *rows = json_array();
    while (db_next(db, statement))
        value_push(rows, db_row(db, statement));
    return rows;
}

int64_t db_integer(store *db, const char *sql, const char *types, ...)
{
    BIND_ARGUMENTS(statement);
    int64_t value = db_next(db, statement) ? sqlite3_column_int64(statement, 0) : 0;
    sqlite3_reset(statement);
    return value;
}

const char *db_text(sqlite3_stmt *statement, int column)
{
    return (const char *)sqlite3_column_text(statement, column);
}

json_t *db_json(store *db, sqlite3_stmt *statement, int column)
{
    json_t *value = value_parse(db_text(statement, column));
    if (!value && db_text(statement, column))
        db_damaged(db);
    return value;
}

bool db_is_json(const char *declared_type)
{
    return text_starts(declared_type, "JSON");
}

json_t *db_row(store *db, sqlite3_stmt *statement)
{
    json_t *row = json_object();
    for (int column = 0; column < sqlite3_column_count(statement); column++) {
        int type = sqlite3_column_type(statement, column);
        json_t *value =
            type == SQLITE_INTEGER ? json_integer(sqlite3_column_int64(statement, column))
            : type == SQLITE_FLOAT ? value_number(sqlite3_column_double(statement, column))
            : db_is_json(sqlite3_column_decltype(statement, column))
                ? db_json(db, statement, column)
                : value_text(db_text(statement, column));
        value_set(row, sqlite3_column_name(statement, column), value);
    }
    return row;
}
