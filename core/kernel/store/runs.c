#include "store/runs.h"

#include "base/secrets.h"
#include "base/status.h"
#include "store/database.h"

#include <math.h>

#define SELECT_RUNS                                                                                \
    "SELECT id, sitting, take, round_id, stamp, round, position, role, status, decisive, "         \
    "(SELECT excluded FROM exclusions WHERE run = runs.id ORDER BY stamp DESC LIMIT 1), started, " \
    "wall_s, limit_s, reason, tool, revision, warnings, records, CASE WHEN ?1 THEN sources END "   \
    "FROM runs WHERE "
#define COMPARABLE                                                                                 \
    "role = 'measured' AND (SELECT kind FROM takes WHERE id = take) IN ('run', 'import')"

static const char *const role_names[] = {"measured", "warmup", "lead_in", "setup", "prepare"};

const char *run_role_name(run_role role)
{
    return role_names[role];
}

static run_role read_role(store *db, const char *name)
{
    for (size_t role = 0; role < LENGTH(role_names); role++)
        if (text_equal(role_names[role], name))
            return (run_role)role;
    db_damaged(db);
    return ROLE_PREPARE;
}

void run_set_status(run *ended, int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *reason = text_vformat(format, arguments);
    va_end(arguments);
    ended->status = status;
    free(ended->reason);
    ended->reason = secrets_mask(reason);
}

run run_copy(const run *original)
{
    run copy = *original;
    copy.reason = text_copy(copy.reason);
    copy.tool = text_copy(copy.tool);
    copy.revision = text_copy(copy.revision);
    json_incref(copy.warnings);
    copy.records = (record_list){0};
    EACH_RECORD (one, original->records)
        APPEND(copy.records.items, copy.records.count, record_copy(one));
    return copy;
}

void run_free(run *ended)
{
    free(ended->reason);
    free(ended->tool);
    free(ended->revision);
    json_decref(ended->warnings);
    record_list_free(&ended->records);
}

void run_list_free(run_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        run_free(&list->items[i]);
    free(list->items);
    *list = (run_list){0};
}

static const char *unless_empty(const char *text)
{
    return text && *text ? text : NULL;
}

/* The table has no column for the schedule, so the first record carries it. */
static json_t *write_records(const run *ended)
{
    json_t *records = json_array();
    EACH_RECORD (one, ended->records)
        value_push(records, record_write(one));
    const run_schedule *placed = &ended->schedule;
    if (placed->method && ended->records.count)
        value_set(json_array_get(records, 0), "schedule",
                  json_pack("{s:I, s:s*, s:s*, s:b, s:b, s:b}", "method",
                            (json_int_t)placed->method, "after", identifier_text(&placed->after),
                            "process", identifier_text(&placed->process), "unwarmed",
                            placed->unwarmed, "balanced", placed->balanced, "over_budget",
                            placed->over_budget));
    return records;
}

static void read_records(run *stored, const json_t *records, const json_t *sources)
{
    EACH_ITEM (one, records)
        APPEND(stored->records.items, stored->records.count,
               record_read(one, json_array_get(sources, one_index)));
    const json_t *placed = value_get(json_array_get(records, 0), "schedule");
    stored->schedule = (run_schedule){
        .method = value_get_integer(placed, "method"),
        .after = identifier_from(value_get_text(placed, "after")),
        .process = identifier_from(value_get_text(placed, "process")),
        .unwarmed = value_get_flag(placed, "unwarmed"),
        .balanced = value_get_flag(placed, "balanced"),
        .over_budget = value_get_flag(placed, "over_budget"),
    };
}

static json_t *write_sources(const run *ended)
{
    AUTO_JSON json_t *sources = json_array();
    bool any = false;
    EACH_RECORD (one, ended->records) {
        value_push(sources, record_write_source(one));
        any |= one->row || one->settings || !text_equal(one->tool, ended->tool);
    }
    return any ? json_incref(sources) : NULL;
}

bool store_add_run(store *db, const run *ended, const run_log *log)
{
    AUTO_JSON json_t *records = write_records(ended), *sources = write_sources(ended);
    db_run(db,
           "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, "
           "?, ?) ON CONFLICT DO NOTHING",
           "sisssiissisddsssjjjjss", ended->id.hex, ended->stamp, ended->sitting.hex,
           unless_empty(ended->take.hex), unless_empty(ended->round_id.hex), ended->round,
           ended->position, run_role_name(ended->role), status_name(ended->status),
           (int64_t)ended->decisive, unless_empty(ended->started), ended->wall_s, ended->limit_s,
           ended->tool, ended->revision, ended->reason,
           json_array_size(ended->warnings) ? ended->warnings : NULL, records, sources,
           log->invocation, unless_empty(log->out), unless_empty(log->err));
    return !db->failed && sqlite3_changes(db->handle) > 0;
}

static void read_runs(store *db, sqlite3_stmt *row, run_list *list)
{
    while (db_next(db, row)) {
        run stored = {
            .id = identifier_from(db_text(row, 0)),
            .sitting = identifier_from(db_text(row, 1)),
            .take = identifier_from(db_text(row, 2)),
            .round_id = identifier_from(db_text(row, 3)),
            .stamp = sqlite3_column_int64(row, 4),
            .round = sqlite3_column_int64(row, 5),
            .position = sqlite3_column_int64(row, 6),
            .role = read_role(db, db_text(row, 7)),
            .status = status_from_name(db_text(row, 8)),
            .decisive = sqlite3_column_int(row, 9),
            .excluded = sqlite3_column_int(row, 10),
            .wall_s =
                sqlite3_column_type(row, 12) == SQLITE_NULL ? NAN : sqlite3_column_double(row, 12),
            .limit_s = sqlite3_column_double(row, 13),
            .reason = text_copy(db_text(row, 14)),
            .tool = text_copy(db_text(row, 15)),
            .revision = text_copy(db_text(row, 16)),
            .warnings = db_json(db, row, 17),
        };
        AUTO_JSON json_t *records = db_json(db, row, 18), *sources = db_json(db, row, 19);
        read_records(&stored, records, sources);
        snprintf(stored.started, sizeof stored.started, "%s", text_or(db_text(row, 11), ""));
        APPEND(list->items, list->count, stored);
    }
}

run_list store_runs_of_take(store *db, const char *take, const char *sitting, bool with_sources)
{
    run_list list = {0};
    read_runs(db,
              db_query(db, SELECT_RUNS "take = ?2 AND (?3 IS NULL OR sitting = ?3) ORDER BY stamp",
                       "iss", (int64_t)with_sources, take, sitting),
              &list);
    return list;
}

run_list store_runs_of_revisions(store *db, const json_t *revisions)
{
    run_list list = {0};
    if (!revisions)
        read_runs(db, db_query(db, SELECT_RUNS COMPARABLE " ORDER BY stamp", "i", (int64_t)1),
                  &list);
    EACH_ITEM (revision, revisions)
        read_runs(db,
                  db_query(db, SELECT_RUNS "revision = ?2 AND " COMPARABLE " ORDER BY stamp", "is",
                           (int64_t)1, json_string_value(revision)),
                  &list);
    return list;
}

/* Variants of one sitting get its time, with their baseline first: which ran last is chance. */
json_t *store_revisions(store *db, const char *name)
{
    return db_rows(db,
                   "SELECT tool, revision, coalesce((SELECT started FROM sittings WHERE id = "
                   "sitting AND kind <> 'import'), newest) AS time "
                   "FROM (SELECT tool, revision, sitting, take, stamp, max(started) AS newest FROM "
                   "runs WHERE revision IS NOT NULL AND (?1 IS NULL OR sitting IN (SELECT id FROM "
                   "sittings WHERE name = ?1)) GROUP BY revision, tool) "
                   "ORDER BY (SELECT json_extract(definition, '$.baseline') IS 1 FROM takes WHERE "
                   "id = take) DESC, stamp",
                   "s", name);
}

json_t *store_find_run(store *db, const char *prefix, failure *why)
{
    AUTO_JSON json_t *rows =
        prefix ? db_rows(db, "SELECT * FROM runs WHERE id >= ?1 AND id < ?1 || 'g' LIMIT 2", "s",
                         prefix)
               : db_rows(db,
                         "SELECT * FROM runs WHERE id = (SELECT id FROM runs ORDER BY status IN "
                         "('ok', 'skipped'), status = 'ok', stamp DESC LIMIT 1)",
                         "");
    if (!store_check(db, why))
        return NULL;
    if (json_array_size(rows) == 1)
        return value_share(json_array_get(rows, 0));
    if (!prefix)
        failure_set(why, "%s has no runs", db->path);
    else if (json_array_size(rows))
        failure_set(why, "several runs start with \"%s\"; give more digits", prefix);
    else
        failure_set(why, "%s has no run \"%s\"; `bfw report -r json` lists the ids", db->path,
                    prefix);
    return NULL;
}

bool store_exclude(store *db, const char *id, bool excluded, failure *why)
{
    store_begin(db);
    db_run(db, "INSERT INTO exclusions VALUES (?, ?, ?, ?)", "sisi", identifier_random().hex,
           store_stamp(db), id, (int64_t)excluded);
    return store_commit(db, why);
}
