#include "store/tables.h"

#include "store/database.h"

const char *const store_tables[] = {"machines", "tools",    "plan_cases", "sittings",   "takes",
                                    "outcomes", "findings", "runs",       "exclusions", NULL};

/* A campaign may reuse runs that were measured under another name. */
#define NAMED_ROWS                                                                                 \
    "WITH named AS (SELECT id, plan, machine FROM sittings WHERE name = ?1), "                     \
    "used AS (SELECT take FROM outcomes WHERE sitting IN (SELECT id FROM named)), "                \
    "wanted AS (SELECT id, take FROM runs WHERE sitting IN (SELECT id FROM named) OR take IN "     \
    "used) "

static const char *condition_for(const char *table)
{
    static const char *const conditions[][2] = {
        {"machines",
         "id IN (SELECT machine FROM named UNION SELECT machine FROM takes WHERE id IN used)"},
        {"tools", "1"},
        {"plan_cases", "plan IN (SELECT plan FROM named)"},
        {"sittings", "name = ?1"},
        {"takes", "id IN (SELECT take FROM wanted)"},
        {"runs", "id IN (SELECT id FROM wanted)"},
        {"exclusions", "run IN (SELECT id FROM wanted)"},
    };
    for (size_t i = 0; i < LENGTH(conditions); i++)
        if (text_equal(conditions[i][0], table))
            return conditions[i][1];
    return "sitting IN (SELECT id FROM named)";
}

bool store_each_row(store *db, const char *table, const char *name, row_visitor visit, void *user,
                    failure *why)
{
    /* The order is that of an index, so that no log passes through a sort. */
    AUTO_FREE char *sql = text_format(
        NAMED_ROWS "SELECT * FROM %s WHERE ?1 IS NULL OR %s ORDER BY %s", table,
        condition_for(table), text_equal(table, "plan_cases") ? "plan, position" : "id");
    sqlite3_stmt *statement = db_query(db, sql, "s", name);
    while (db_next(db, statement)) {
        AUTO_JSON json_t *row = db_row(db, statement);
        if (!visit(user, table, row, why)) {
            sqlite3_reset(statement);
            return false;
        }
    }
    return store_check(db, why);
}

bool store_put_row(store *db, const char *table, const json_t *row)
{
    AUTO_FREE char *select = text_format("SELECT * FROM %s", table);
    sqlite3_stmt *shape = db_query(db, select, "");
    int count = sqlite3_column_count(shape);
    AUTO_BUFFER buffer sql = {0};
    buffer_format(&sql, "INSERT INTO %s VALUES (?", table);
    for (int column = 1; column < count; column++)
        buffer_text(&sql, ", ?");
    buffer_text(&sql, ") ON CONFLICT DO NOTHING");
    sqlite3_stmt *insert = db_query(db, sql.data, "");
    for (int column = 0; insert && column < count; column++) {
        const json_t *value = value_get(row, sqlite3_column_name(shape, column));
        if (value && db_is_json(sqlite3_column_decltype(shape, column)))
            sqlite3_bind_text(insert, column + 1, value_dump(value, VALUE_COMPACT), -1, free);
        else if (json_is_integer(value))
            sqlite3_bind_int64(insert, column + 1, json_integer_value(value));
        else if (json_is_real(value))
            sqlite3_bind_double(insert, column + 1, json_real_value(value));
        else
            sqlite3_bind_text(insert, column + 1, json_string_value(value), -1, SQLITE_TRANSIENT);
    }
    db_next(db, insert);
    return !db->failed && sqlite3_changes(db->handle) > 0;
}

typedef struct merge {
    store *to;
    size_t *new_runs;
} merge;

static bool merge_row(void *user, const char *table, json_t *row, failure *why)
{
    const merge *job = user;
    *job->new_runs += store_put_row(job->to, table, row) && text_equal(table, "runs");
    return store_check(job->to, why);
}

bool store_merge(store *to, store *from, size_t *new_runs, failure *why)
{
    for (const char *const *table = store_tables; *table; table++)
        if (!store_each_row(from, *table, NULL, merge_row, &(merge){to, new_runs}, why))
            return false;
    return true;
}
