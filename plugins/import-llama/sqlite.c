/* Databases that llama-bench's or test-backend-ops' SQL was loaded into. */
#include "formats.h"
#include "kit/kit.h"
#include "llama-rows/record.h"

#include <ctype.h>
#include <limits.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BUSY_TIMEOUT_MS = 10000, HEADER_WRITE_VERSION = 18, WRITE_VERSION_WAL = 2 };

/* Mapping makes a scan quicker. What is mapped counts as memory, hence only 64 MiB. */
static const char PRAGMAS[] = "PRAGMA trusted_schema = OFF; PRAGMA mmap_size = 67108864";

/* Any ordinary table with the right columns, since users rename them. */
static const char RESULT_TABLES[] =
    "SELECT t.name, max(c.name = 'op_name'), max(c.name = 'build_commit'),"
    "       max(c.name = 'test_time')"
    "  FROM (SELECT rowid AS place, name FROM sqlite_master"
    "         WHERE type = 'table' AND rootpage > 0) t, pragma_table_info(t.name) c"
    " GROUP BY t.place"
    " HAVING sum(c.name IN ('avg_ts', 'n_gen')) = 2 OR sum(c.name IN ('op_name', 'time_us')) = 2";

typedef struct table {
    const char *name, *tool;
    const char *commit, *time; /* the columns' names, or NULL as SQL where they are missing */
    const char *id;            /* the row id, as SQL */
} table;

typedef int (*table_reader)(sqlite3 *database, const table *results, void *user);

/* Even a reader leaves -wal and -shm files beside a closed database in WAL mode, unless it calls
 * the database immutable. */
static bool is_closed_wal_database(const bfw_host *host, const char *path)
{
    unsigned char header[HEADER_WRITE_VERSION + 1] = {0};
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool whole = fread(header, sizeof header, 1, file) == 1;
    fclose(file);
    /* The log lies beside the database itself, not beside a link to it. */
    char real[PATH_MAX];
    return whole && header[HEADER_WRITE_VERSION] == WRITE_VERSION_WAL && realpath(path, real) &&
           access(host->format("%s-wal", real), F_OK) != 0;
}

static const char *read_only_uri(const bfw_host *host, const char *path)
{
    char *escaped = host->alloc(3 * strlen(path) + 1), *out = escaped;
    for (const unsigned char *in = (const unsigned char *)path; *in; in++)
        out += snprintf(out, 4, isalnum(*in) ? "%c" : "%%%02X", *in);
    return host->format("file:%s?immutable=%d", escaped, is_closed_wal_database(host, path));
}

/* Takes `sql` from sqlite3_mprintf() and frees it. */
static int prepare(sqlite3 *database, char *sql, sqlite3_stmt **query)
{
    int code = sql ? sqlite3_prepare_v2(database, sql, -1, query, NULL) : SQLITE_NOMEM;
    sqlite3_free(sql);
    return code;
}

/* A table WITHOUT ROWID has one constant id for all its rows. */
static const char *row_id(sqlite3 *database, const char *name)
{
    sqlite3_stmt *query = NULL;
    int code = prepare(database, sqlite3_mprintf("SELECT _rowid_ FROM \"%w\"", name), &query);
    sqlite3_finalize(query);
    return code == SQLITE_OK ? "_rowid_" : "abs(0)";
}

static int read_tables(const bfw_host *host, sqlite3 *database, table_reader read, void *user)
{
    sqlite3_stmt *tables = NULL;
    int code = sqlite3_exec(database, PRAGMAS, NULL, NULL, NULL);
    if (code == SQLITE_OK)
        code = sqlite3_prepare_v2(database, RESULT_TABLES, -1, &tables, NULL);
    while (code == SQLITE_OK && sqlite3_step(tables) == SQLITE_ROW) {
        table results = {host->format("%s", sqlite3_column_text(tables, 0)),
                         sqlite3_column_int(tables, 1) ? LLAMA_OPS_TOOL : LLAMA_BENCH_TOOL,
                         sqlite3_column_int(tables, 2) ? "build_commit" : "NULL",
                         sqlite3_column_int(tables, 3) ? "test_time" : "NULL"};
        results.id = row_id(database, results.name);
        code = read(database, &results, user);
    }
    int listing = sqlite3_finalize(tables);
    return code == SQLITE_OK ? listing : code;
}

/* SQLite reads the missing end of a last page as zeros, which would make wrong values. */
static bool ends_inside_page(sqlite3 *database, const char *path)
{
    struct stat status;
    sqlite3_stmt *query = NULL;
    sqlite3_prepare_v2(database, "SELECT page_size FROM pragma_page_size", -1, &query, NULL);
    int size = sqlite3_step(query) == SQLITE_ROW ? sqlite3_column_int(query, 0) : 0;
    sqlite3_finalize(query);
    return size > 0 && stat(path, &status) == 0 && status.st_size % size != 0;
}

/* Calls `read` for each table of results, and returns SQLite's code. */
static int each_table(const bfw_host *host, const char *path, table_reader read, void *user)
{
    sqlite3 *database = NULL;
    int code = sqlite3_open_v2(read_only_uri(host, path), &database,
                               SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);
    if (code == SQLITE_OK)
        code = sqlite3_busy_timeout(database, BUSY_TIMEOUT_MS);
    if (code == SQLITE_OK)
        code = ends_inside_page(database, path) ? SQLITE_CORRUPT
                                                : read_tables(host, database, read, user);
    sqlite3_close(database);
    return code;
}

static int32_t status_of(const bfw_host *host, const bfw_input *input, int code)
{
    if (code == SQLITE_OK)
        return BFW_OK;
    return host->stop(host, BFW_FAILED, host->format("%s: %s", input->name, sqlite3_errstr(code)));
}

static int note_table(sqlite3 *database, const table *results, void *found)
{
    (void)database;
    (void)results;
    *(bool *)found = true;
    return SQLITE_OK;
}

bool import_sqlite_has_results(const bfw_host *host, const char *path)
{
    /* A damaged or locked database counts, so that reading it says what is wrong. */
    bool found = false;
    return each_table(host, path, note_table, &found) != SQLITE_OK || found;
}

static const bfw_value *column_value(const bfw_host *host, sqlite3_stmt *query, int column)
{
    int type = sqlite3_column_type(query, column);
    const bfw_value *number = NULL;
    if (type == SQLITE_INTEGER)
        number = host->new_integer(sqlite3_column_int64(query, column));
    else if (type == SQLITE_FLOAT)
        number = host->new_number(sqlite3_column_double(query, column));
    return number ? number : host->new_text((const char *)sqlite3_column_text(query, column));
}

static const char *spans_key(const source *from, const table *results)
{
    return from->host->format("spans %s\n%s", results->name, from->input->path);
}

/* If the revisions were listed, their rows need not be searched for again. */
static void add_span(const source *from, const table *results, const char *const *wanted,
                     sqlite3_str *sql)
{
    const bfw_host *host = from->host;
    const bfw_value *spans = host->memo_get(host, spans_key(from, results));
    if (!spans)
        return;
    /* The first span is empty, for a table that has none of them. */
    sqlite3_str_appendf(sql, " AND (%s BETWEEN 1 AND 0", results->id);
    for (; *wanted; wanted++) {
        const bfw_value *span = host->get(spans, *wanted);
        if (span)
            sqlite3_str_appendf(sql, " OR %s BETWEEN %lld AND %lld", results->id,
                                (long long)host->integer(host->get(span, "first")),
                                (long long)host->integer(host->get(span, "last")));
    }
    sqlite3_str_appendf(sql, ") ORDER BY +%s", results->id);
}

static char *select_rows(const source *from, const table *results)
{
    const char *const *wanted = from->host->words(from->input->revisions);
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendf(sql, "SELECT %s, * FROM \"%w\"", results->id, results->name);
    if (from->input->revisions) {
        sqlite3_str_appendf(sql, " WHERE CAST(%s AS TEXT) IN (", results->commit);
        for (size_t i = 0; wanted[i]; i++)
            sqlite3_str_appendf(sql, "%s%Q", i ? "," : "", wanted[i]);
        sqlite3_str_appendall(sql, ")");
        add_span(from, results, wanted, sql);
    }
    return sqlite3_str_finish(sql);
}

static int read_rows(sqlite3 *database, const table *results, void *user)
{
    source *from = user;
    const bfw_host *host = from->host;
    sqlite3_stmt *query = NULL;
    int code = prepare(database, select_rows(from, results), &query);
    from->table = results->name;
    while (code == SQLITE_OK && source_continues(from) && sqlite3_step(query) == SQLITE_ROW) {
        size_t mark = host->mark();
        bfw_value *row = host->new_map();
        for (int i = 1; i < sqlite3_column_count(query); i++)
            host->put(row, sqlite3_column_name(query, i), column_value(host, query, i));
        size_t id = (size_t)sqlite3_column_int64(query, 0);
        source_row(from, id ? id : from->turns, row, NULL);
        host->release(mark);
    }
    return code == SQLITE_OK ? sqlite3_finalize(query) : code;
}

int32_t import_sqlite(source *from)
{
    const bfw_host *host = from->host;
    return status_of(host, from->input, each_table(host, from->input->path, read_rows, from));
}

/* The rows of one revision that follow each other, as most do. */
typedef struct stretch {
    char revision[256], newest[32];
    int64_t first, last; /* row ids */
} stretch;

typedef struct listing {
    source from;
    bfw_value *revisions; /* the reply */
    const char *tool;
    bfw_value *spans; /* the current table's part of the reply, by revision */
    stretch rows;
} listing;

static void list_stretch(listing *list)
{
    const bfw_host *host = list->from.host;
    const stretch *rows = &list->rows;
    if (!*rows->revision)
        return;
    size_t mark = host->mark();
    bfw_value *entry = (bfw_value *)host->get(list->spans, rows->revision);
    if (!entry) {
        entry = host->new_map();
        host->put(entry, "tool", host->new_text(list->tool));
        host->put(entry, "revision", host->new_text(rows->revision));
        host->put(entry, "first", host->new_integer(rows->first));
        host->put(list->spans, rows->revision, entry);
        host->push(list->revisions, entry);
    }
    host->put(entry, "last", host->new_integer(rows->last));
    const char *newest = text_at(host, entry, "time");
    if (strcmp(rows->newest, newest ? newest : "") > 0)
        host->put(entry, "time", host->new_text(rows->newest));
    host->release(mark);
}

/* Orders a value as text, cut to the `size` of `kept`. sqlite3_value_text() would copy it first. */
static int compare_value(sqlite3_value *value, const char *kept, size_t size)
{
    const char *bytes = sqlite3_value_blob(value);
    size_t length = (size_t)sqlite3_value_bytes(value);
    if (length >= size)
        length = size - 1;
    int order = length ? memcmp(bytes, kept, length) : 0;
    return order ? order : -(kept[length] != '\0');
}

static void keep_value(sqlite3_value *value, char *kept, size_t size)
{
    const unsigned char *text = sqlite3_value_text(value);
    snprintf(kept, size, "%s", text ? (const char *)text : "");
}

/* The SQL aggregate list_row(rowid, revision[, time]). */
static void list_row(sqlite3_context *call, int count, sqlite3_value **values)
{
    listing *list = sqlite3_user_data(call);
    stretch *rows = &list->rows;
    int64_t id = sqlite3_value_int64(values[0]);
    if (compare_value(values[1], rows->revision, sizeof rows->revision) != 0) {
        list_stretch(list);
        *rows = (stretch){.first = id};
        keep_value(values[1], rows->revision, sizeof rows->revision);
    }
    rows->last = id;
    if (count > 2 && compare_value(values[2], rows->newest, sizeof rows->newest) > 0)
        keep_value(values[2], rows->newest, sizeof rows->newest);
    if (!source_continues(&list->from))
        sqlite3_result_error_code(call, SQLITE_INTERRUPT);
}

static void list_last_row(sqlite3_context *call)
{
    list_stretch(sqlite3_user_data(call));
}

/* One plain scan that stays inside SQLite: GROUP BY would sort all the rows first. */
static int list_table(sqlite3 *database, const table *results, void *user)
{
    listing *list = user;
    const bfw_host *host = list->from.host;
    list->from.table = results->name;
    list->tool = results->tool;
    list->spans = host->new_map();
    list->rows = (stretch){0};
    /* The time is among the last columns, so reaching it is most of the work. */
    bool timed = !host->integer(host->get(host->context, "without_times"));
    sqlite3_stmt *query = NULL;
    sqlite3_create_function(database, "list_row", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, list, NULL,
                            list_row, list_last_row);
    int code = prepare(database,
                       sqlite3_mprintf("SELECT list_row(%s, %s%s%s) FROM \"%w\" NOT INDEXED",
                                       results->id, results->commit, timed ? ", " : "",
                                       timed ? results->time : "", results->name),
                       &query);
    if (code != SQLITE_OK)
        return code;
    sqlite3_step(query);
    host->memo_put(host, spans_key(&list->from, results), list->spans);
    return sqlite3_finalize(query);
}

int32_t import_sqlite_revisions(const bfw_host *host, const bfw_input *input)
{
    listing list = {{.host = host, .input = input}, host->new_list()};
    int code = each_table(host, input->path, list_table, &list);
    if (list.from.cancelled)
        return BFW_CANCELLED;
    host->reply(host, list.revisions);
    return status_of(host, input, code);
}
