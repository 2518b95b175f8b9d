#include "store/sittings.h"

#include "base/digest.h"
#include "store/database.h"

#define SITTING_COLUMNS                                                                            \
    "sittings.id, stamp, kind, name, started, machine, shared, seed, version, plan, settings, "    \
    "(SELECT host FROM machines WHERE id = machine) AS host"

void store_add_machine(store *db, const json_t *facts)
{
    db_run(db, "INSERT INTO machines VALUES (?, ?, ?) ON CONFLICT DO NOTHING", "ssj",
           value_get_text(facts, "id"), value_get_text(facts, "host"), facts);
}

void store_add_tools(store *db, const json_t *descriptions)
{
    EACH_MEMBER (name, description, descriptions) {
        AUTO_JSON json_t *both = json_pack("[sO]", name, description);
        db_run(db, "INSERT INTO tools VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", "sisj",
               identifier_of_value(both).hex, store_stamp(db), name, description);
    }
}

void store_add_plan(store *db, const char *id, const json_t *definitions)
{
    if (db_integer(db, "SELECT 1 FROM plan_cases WHERE plan = ? LIMIT 1", "s", id))
        return;
    EACH_ITEM (definition, definitions)
        db_run(db, "INSERT INTO plan_cases VALUES (?, ?, ?)", "sij", id, (int64_t)definition_index,
               definition);
}

json_t *store_sittings(store *db)
{
    return db_rows(db, "SELECT " SITTING_COLUMNS " FROM sittings ORDER BY stamp DESC, id", "");
}

json_t *store_history(store *db)
{
    return db_rows(
        db,
        "SELECT " SITTING_COLUMNS ", runs, wrong FROM sittings LEFT JOIN (SELECT sitting, "
        "sum(role = 'measured') AS runs, sum(status NOT IN ('ok', 'skipped')) AS wrong FROM runs "
        "GROUP BY sitting) ON sitting = sittings.id ORDER BY stamp, id",
        "");
}

/* Takes over `rows`. For a NULL column, the whole row. */
static json_t *first_of(json_t *rows, const char *column)
{
    json_t *row = json_array_get(rows, 0),
           *value = json_incref(column ? value_get(row, column) : row);
    json_decref(rows);
    return value;
}

json_t *store_config(store *db, const char *sitting)
{
    return first_of(db_rows(db, "SELECT config FROM sittings WHERE id = ?", "s", sitting),
                    "config");
}

json_t *store_plan(store *db, const char *id)
{
    json_t *definitions = json_array();
    sqlite3_stmt *row =
        db_query(db, "SELECT definition FROM plan_cases WHERE plan = ? ORDER BY position", "s", id);
    while (db_next(db, row))
        value_push(definitions, db_json(db, row, 0));
    return definitions;
}

json_t *store_machine(store *db, const char *id)
{
    return first_of(db_rows(db, "SELECT facts FROM machines WHERE id = ?", "s", id), "facts");
}

json_t *store_tools(store *db)
{
    json_t *tools = json_object();
    sqlite3_stmt *row = db_query(db, "SELECT name, description FROM tools ORDER BY stamp, id", "");
    while (db_next(db, row))
        value_set(tools, text_or(db_text(row, 0), ""), db_json(db, row, 1));
    return tools;
}

/* The query gives the sitting first and the key second, oldest row first. */
static json_t *newest_rows(store *db, const char *sql, const json_t *sittings)
{
    json_t *newest = json_object();
    sqlite3_stmt *row = db_query(db, sql, "");
    while (db_next(db, row))
        if (value_get(sittings, db_text(row, 0)))
            value_set(newest, text_or(db_text(row, 1), ""), db_row(db, row));
    return newest;
}

json_t *store_newest_outcomes(store *db, const json_t *sittings)
{
    return newest_rows(
        db, "SELECT sitting, portable_key, take, state FROM outcomes ORDER BY stamp, id", sittings);
}

json_t *store_newest_findings(store *db, const json_t *sittings)
{
    return newest_rows(db, "SELECT sitting, slot, finding, stamp FROM findings ORDER BY stamp, id",
                       sittings);
}

json_t *store_findings_of_plan(store *db, const json_t *sittings, const json_t *sitting)
{
    AUTO_JSON json_t *same_plan = json_object();
    EACH_MEMBER (id, other, sittings)
        if (json_equal(value_get(other, "plan"), value_get(sitting, "plan")))
            value_set(same_plan, id, json_true());
    return store_newest_findings(db, same_plan);
}

json_t *store_take(store *db, const char *id)
{
    return first_of(db_rows(db, "SELECT * FROM takes WHERE id = ?", "s", id), NULL);
}

json_t *store_takes_of_case(store *db, const char *portable_key, const char *kind,
                            const char *scope)
{
    return db_rows(db,
                   "SELECT * FROM takes WHERE portable_key = ? AND kind = ? "
                   "AND scope IS ? ORDER BY stamp DESC, id",
                   "sss", portable_key, kind, scope);
}

json_t *store_take_in_slot(store *db, const char *slot)
{
    return first_of(
        db_rows(db,
                "SELECT * FROM takes WHERE slot = ? AND kind = 'run' ORDER BY stamp DESC LIMIT 1",
                "s", slot),
        NULL);
}

json_t *store_takes_of_sittings(store *db, const json_t *sittings)
{
    AUTO_JSON json_t *ids = json_object();
    sqlite3_stmt *row = db_query(db,
                                 "SELECT sitting, take FROM runs WHERE take IS NOT NULL GROUP BY "
                                 "take, sitting ORDER BY min(stamp)",
                                 "");
    while (db_next(db, row))
        if (value_get(sittings, db_text(row, 0)))
            value_set(ids, db_text(row, 1), NULL);
    json_t *takes = json_array();
    EACH_MEMBER (id, unused, ids)
        value_push(takes, store_take(db, id));
    return takes;
}

double store_typical_duration(store *db, const char *portable_key)
{
    return (double)db_integer(
               db,
               "SELECT avg(wall_s) * 1e6 FROM takes JOIN runs ON take = takes.id WHERE "
               "portable_key = ? AND role = 'measured' AND status = 'ok'",
               "s", portable_key) /
           1e6;
}

static bool share(const json_t *a, const json_t *b, const char *key)
{
    return text_equal(value_get_text(a, key), value_get_text(b, key));
}

/* Shards belong with whichever sitting of their name is the newest. */
static bool belong_together(const json_t *newest, const json_t *other)
{
    return share(newest, other, "name") && share(newest, other, "kind") &&
           (share(newest, other, "machine") || value_get_integer(other, "shared"));
}

bool sitting_kind_is_search(sitting_kind kind)
{
    return kind == SITTING_TUNE || kind == SITTING_BISECT;
}

json_t *sittings_together(const json_t *all_sittings, const json_t *newest)
{
    json_t *together = json_object();
    EACH_ITEM (other, all_sittings)
        if (belong_together(newest, other) && value_get_text(other, "id"))
            value_set(together, value_get_text(other, "id"), value_share(other));
    return together;
}

static const char *const kind_names[] = {"run", "tune", "bisect", "import"};

const char *sitting_kind_name(sitting_kind kind)
{
    return kind_names[kind];
}

sitting_kind sitting_kind_of(const json_t *row)
{
    for (size_t kind = 0; kind < LENGTH(kind_names); kind++)
        if (text_equal(kind_names[kind], value_get_text(row, "kind")))
            return (sitting_kind)kind;
    return SITTING_RUN;
}
