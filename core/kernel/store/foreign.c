#include "store/foreign.h"

#include "base/clock.h"
#include "base/status.h"
#include "store/database.h"
#include "store/sittings.h"
#include "store/tables.h"

#include <math.h>

char *foreign_revision(const json_t *tools, const json_t *record)
{
    const char *column =
        value_get_text(value_get(tools, value_get_text(record, "tool")), "revision");
    const json_t *revision = value_get(value_get(record, "settings"), column);
    return revision ? value_show(revision) : NULL;
}

/* Leaves out samples and steps, which differ between the formats of one row. */
static identifier content_of(const json_t *record, identifier take)
{
    AUTO_JSON json_t *values = json_object();
    EACH_MEMBER (name, figure, value_get(record, "metrics"))
        value_set(values, name, value_format("%.9g", value_get_number(figure, "value", NAN)));
    AUTO_JSON json_t *content =
        json_pack("[soOoo]", take.hex, value_share(value_get(record, "labels")), values,
                  value_share(value_get(record, "time")), value_share(value_get(record, "status")));
    return identifier_of_value(content);
}

foreign_run foreign_run_of(const json_t *record, const json_t *tools)
{
    const json_t *tool = value_get(record, "tool"), *settings = value_get(record, "settings");
    json_t *definition =
        json_pack("{s:o, s:o}", "runner", value_share(tool), "params", value_share_map(settings));
    run made = {
        .take = identifier_of_value(definition),
        .status = status_from_name(text_or(value_get_text(record, "status"), "ok")),
        .wall_s = NAN,
        .reason = text_copy(value_get_text(record, "reason")),
        .tool = text_copy(json_string_value(tool)),
        .revision = foreign_revision(tools, record),
        .records = json_pack("[{s:o, s:o}]", "labels", value_share(value_get(record, "labels")),
                             "metrics", value_share(value_get(record, "metrics"))),
        .sources = json_pack("[{s:o, s:o}]", "tool", value_share(tool), "row",
                             value_share(value_get(record, "row"))),
    };
    made.id = content_of(record, made.take);
    snprintf(made.started, sizeof made.started, "%s", text_or(value_get_text(record, "time"), ""));
    return (foreign_run){made, definition};
}

void foreign_number(foreign_run *one, int64_t occurrence)
{
    AUTO_FREE char *numbered = text_format("%s %lld", one->run.id.hex, (long long)occurrence);
    one->run.id = identifier_of_text(numbered);
}

void foreign_run_free(foreign_run *one)
{
    run_free(&one->run);
    json_decref(one->definition);
}

/* Counted in the database, since a file may have more rows than fit in memory. */
static int64_t count_occurrence(foreign_import *import, identifier content)
{
    if (!import->seen++)
        db_script(import->db, "PRAGMA temp.cache_size = -8000; DROP TABLE IF EXISTS temp.seen; "
                              "CREATE TEMP TABLE seen (content "
                              "TEXT PRIMARY KEY, times INTEGER) WITHOUT ROWID");
    db_run(
        import->db,
        "INSERT INTO temp.seen VALUES (?, 1) ON CONFLICT (content) DO UPDATE SET times = times + 1",
        "s", content.hex);
    return db_integer(import->db, "SELECT times FROM temp.seen WHERE content = ?", "s",
                      content.hex);
}

static void add_sitting(const foreign_import *import)
{
    AUTO_JSON json_t *row =
        json_pack("{s:s, s:I, s:s, s:o, s:s, s:s, s:{s:o}}", "id", import->sitting.hex, "stamp",
                  (json_int_t)store_stamp(import->db), "kind", "import", "name",
                  value_text(import->name), "started", clock_utc().text, "version", BFW_VERSION,
                  "settings", "file", value_text(import->file));
    store_put_row(import->db, "sittings", row);
    store_add_tools(import->db, import->tools);
}

bool foreign_add(void *user, json_t *record)
{
    foreign_import *import = user;
    store *db = import->db;
    if (!import->seen)
        import->sitting = identifier_random();
    AUTO_FOREIGN foreign_run one = foreign_run_of(record, import->tools);
    foreign_number(&one, count_occurrence(import, one.run.id));
    one.run.sitting = import->sitting;
    one.run.stamp = store_stamp(db);
    if (!store_add_run(db, &one.run, &(run_log){0}))
        return !db->failed;
    if (!import->added++)
        add_sitting(import);
    if (!db_integer(db, "SELECT 1 FROM takes WHERE id = ?", "s", one.run.take.hex))
        db_run(db, "INSERT INTO takes (id, stamp, kind, definition) VALUES (?, ?, 'import', ?)",
               "sij", one.run.take.hex, one.run.stamp, one.definition);
    return !db->failed;
}
