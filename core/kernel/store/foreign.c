#include "store/foreign.h"

#include "base/clock.h"
#include "base/notice.h"
#include "base/status.h"
#include "store/database.h"
#include "store/sittings.h"
#include "store/tables.h"

#include <math.h>

char *foreign_revision(const json_t *tools, const record *one)
{
    const json_t *revision =
        value_get(one->settings, value_get_text(value_get(tools, one->tool), "revision"));
    return revision ? value_show(revision) : NULL;
}

/* Leaves out samples and steps, which differ between the formats of one row. */
static identifier content_of(const record *one, identifier take)
{
    AUTO_JSON json_t *values = json_object();
    EACH_FIGURE (own, one)
        value_set(values, own->metric, value_format("%.9g", own->value));
    AUTO_JSON json_t *content =
        json_pack("[soOoo]", take.hex, value_share(one->labels), values, value_text(one->time),
                  value_text(one->status == BFW_OK ? NULL : status_name(one->status)));
    return identifier_of_value(content);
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
                  (json_int_t)store_stamp(import->db), "kind", sitting_kind_name(SITTING_IMPORT),
                  "name", value_text(import->name), "started", clock_utc().text, "version",
                  BFW_VERSION, "settings", "file", value_text(import->file));
    if (*import->continued.hex)
        value_set_text(value_get(row, "settings"), "continues", import->continued.hex);
    store_put_row(import->db, "sittings", row);
    store_add_tools(import->db, import->tools);
}

/* The id comes from the content and from how often that has appeared in this file: reading a file
 * twice adds nothing, and two equal rows stay two. */
static run run_of(foreign_import *import, const record *one, identifier take)
{
    identifier content = content_of(one, take);
    AUTO_FREE char *numbered =
        text_format("%s %lld", content.hex, (long long)count_occurrence(import, content));
    run made = {
        .id = identifier_of_text(numbered),
        .sitting = import->sitting,
        .take = take,
        .stamp = store_stamp(import->db),
        .status = one->status,
        .wall_s = NAN,
        .reason = text_copy(one->status == BFW_OK ? NULL : one->reason),
        .tool = text_copy(one->tool),
        .revision = foreign_revision(import->tools, one),
    };
    snprintf(made.started, sizeof made.started, "%s", text_or(one->time, ""));
    APPEND(made.records.items, made.records.count, record_copy(one));
    value_replace(&made.records.items[0].settings, NULL); /* they are the take's */
    return made;
}

/* A file that has only grown begins with a run that an earlier import under its name stored. */
static identifier earlier_import(const foreign_import *import, identifier first_run)
{
    AUTO_JSON json_t *rows =
        db_rows(import->db,
                "SELECT sitting FROM runs JOIN sittings ON sitting = sittings.id WHERE runs.id = ? "
                "AND json_extract(settings, '$.file') = ?",
                "ss", first_run.hex, import->file);
    return identifier_from(value_get_text(json_array_get(rows, 0), "sitting"));
}

/* At the first new row. A file that was rewritten may begin with the same figure by chance. */
static void check_growth(foreign_import *import)
{
    if (!*import->continued.hex || !import->untimed)
        return;
    int64_t before = db_integer(import->db, "SELECT count(*) FROM runs WHERE sitting = ?", "s",
                                import->continued.hex);
    if ((int64_t)import->seen > before)
        import->untimed = 0;
    else
        import->continued = identifier_from(NULL);
}

void foreign_finish(const foreign_import *import)
{
    if (import->untimed && (import->added || !*import->continued.hex))
        notice(NOTICE_WARNING,
               "%s: rows that equal those of another file are left out (%zu of %zu); if they are "
               "equal by chance, report this file alone, or use `bfw compare --by file`",
               import->file, import->untimed, import->seen);
}

bool foreign_add(void *user, const record *one)
{
    foreign_import *import = user;
    store *db = import->db;
    if (!import->seen)
        import->sitting = identifier_random();
    AUTO_JSON json_t *definition = json_pack("{s:o, s:o}", "runner", value_text(one->tool),
                                             "params", value_share_map(one->settings));
    CLEANUP(run_free) run made = run_of(import, one, identifier_of_value(definition));
    if (!store_add_run(db, &made, &(run_log){0})) {
        if (import->seen == 1)
            import->continued = earlier_import(import, made.id);
        import->untimed += !*made.started && one->status == BFW_OK;
        return !db->failed;
    }
    if (!import->added++) {
        check_growth(import);
        add_sitting(import);
    }
    db_run(db,
           "INSERT INTO takes (id, stamp, kind, definition) VALUES (?, ?, 'import', ?) "
           "ON CONFLICT DO NOTHING",
           "sij", made.take.hex, made.stamp, definition);
    return !db->failed;
}
