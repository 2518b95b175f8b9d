#include "store/schema.h"

#include "store/database.h"

/*
 * What a row stands for:
 *   machines, tools  a machine's facts; the description of a tool's columns
 *   sittings         an invocation, with the configuration as it was run
 *   plan_cases       a case of a sitting's plan
 *   takes            the runs of one case with one fingerprint on one machine, over any sittings
 *   outcomes         which take holds a case's runs, or why none does. The newest counts
 *   findings         the result of a search or a bisection
 *   exclusions       `bfw exclude` or its undoing. The newest counts
 *   runs             a run, warm-ups and setups included
 * Measured runs and rounds have random ids, and imported rows get theirs from their content, so
 * merging stores is a union.
 */
static const char tables[] =
    "CREATE TABLE machines (id TEXT PRIMARY KEY NOT NULL, host TEXT NOT NULL, facts JSON TEXT);"
    "CREATE TABLE tools (id TEXT PRIMARY KEY NOT NULL, stamp INTEGER NOT NULL, name TEXT NOT NULL,"
    " description JSON TEXT);"
    "CREATE TABLE plan_cases (plan TEXT NOT NULL, position INTEGER NOT NULL, definition JSON TEXT,"
    " PRIMARY KEY (plan, position));"
    "CREATE TABLE sittings (id TEXT PRIMARY KEY NOT NULL, stamp INTEGER NOT NULL, kind TEXT NOT "
    "NULL,"
    " name TEXT NOT NULL, started TEXT, machine TEXT, shared INTEGER, seed INTEGER, version TEXT,"
    " plan TEXT, settings JSON TEXT, config JSON TEXT);"
    "CREATE TABLE takes (id TEXT PRIMARY KEY NOT NULL, stamp INTEGER NOT NULL, kind TEXT NOT NULL,"
    " scope TEXT, key TEXT, portable_key TEXT, slot TEXT, machine TEXT, fingerprint JSON TEXT,"
    " definition JSON TEXT);"
    "CREATE INDEX takes_by_key ON takes (portable_key) WHERE portable_key IS NOT NULL;"
    "CREATE INDEX takes_by_slot ON takes (slot) WHERE slot IS NOT NULL;"
    "CREATE TABLE outcomes (id TEXT PRIMARY KEY NOT NULL, stamp INTEGER NOT NULL,"
    " sitting TEXT NOT NULL, portable_key TEXT NOT NULL, take TEXT, state JSON TEXT);"
    "CREATE TABLE findings (id TEXT PRIMARY KEY NOT NULL, stamp INTEGER NOT NULL,"
    " sitting TEXT NOT NULL, slot TEXT NOT NULL, finding JSON TEXT);"
    "CREATE TABLE exclusions (id TEXT PRIMARY KEY NOT NULL, stamp INTEGER NOT NULL, run TEXT NOT "
    "NULL,"
    " excluded INTEGER NOT NULL);"
    "CREATE INDEX exclusions_by_run ON exclusions (run, stamp);"
    /* The long columns come last, so that reports need not read them. */
    "CREATE TABLE runs (id TEXT PRIMARY KEY NOT NULL, stamp INTEGER NOT NULL, sitting TEXT NOT "
    "NULL,"
    " take TEXT, round_id TEXT, round INTEGER, position INTEGER, role TEXT NOT NULL,"
    " status TEXT NOT NULL, decisive INTEGER, started TEXT, wall_s REAL, limit_s REAL, tool TEXT,"
    " revision TEXT, reason TEXT, warnings JSON TEXT, records JSON TEXT, sources JSON TEXT,"
    " invocation JSON TEXT, stdout TEXT, stderr TEXT);"
    "CREATE INDEX runs_by_take ON runs (take, stamp);"
    "CREATE INDEX runs_by_revision ON runs (revision, tool, started) WHERE revision IS NOT NULL;";

bool schema_check_store(store *db, bool *empty, failure *why)
{
    int64_t application = db_integer(db, "PRAGMA application_id", "");
    int64_t version = db_integer(db, "PRAGMA user_version", "");
    *empty = !application && !db_integer(db, "SELECT count(*) FROM sqlite_master", "");
    if (db->failed)
        return FAIL(why, "%s", db->error.text);
    if (!*empty && application != STORE_APPLICATION_ID)
        return FAIL(why, "%s is a database, but no bfw store; choose another file with --store",
                    db->path);
    /* A damaged index would hide runs without any error. */
    AUTO_JSON json_t *faults = db_rows(db, "PRAGMA integrity_check(1)", "");
    if (!text_equal(value_get_text(json_array_get(faults, 0), "integrity_check"), "ok")) {
        db_damaged(db);
        return FAIL(why, "%s", db->error.text);
    }
    return version <= STORE_SCHEMA || FAIL(why,
                                           "%s has the store schema %lld of a newer bfw, and this "
                                           "one (%s) reads schema %d; upgrade bfw",
                                           db->path, (long long)version, BFW_VERSION, STORE_SCHEMA);
}

void schema_create_store(store *db)
{
    AUTO_FREE char *script =
        text_format("BEGIN; %s PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT;",
                    tables, STORE_APPLICATION_ID, STORE_SCHEMA);
    db_script(db, script);
}
