/* The `report` layout. Every table hangs on a case, whose rows replace those that an earlier report
 * gave for it. So a database grows by what is new, and its statistics stay current. */
#include "script.h"

#include <inttypes.h>
#include <string.h>

#define TEXT "TEXT"
#define WHOLE "BIGINT"
#define REAL "DOUBLE PRECISION"

enum { MOST_COLUMNS = 16, IDS_PER_DELETE = 500 };

struct table {
    const char *name, *key; /* the key's columns after case_id */
    struct {
        const char *name, *type;
    } columns[MOST_COLUMNS + 1];
};

enum table_id { CASES, AXES, RUNS, LABELS, METRICS, VALUES, COMPARISONS, BEST, BISECTION, TABLES };

/* A column takes the member of its name from the report. */
/* clang-format off */
static const struct table tables[TABLES] = {
    {"bfw_cases", "", {{"name", TEXT}, {"runner", TEXT}, {"compared_axis", TEXT}, {"variant", TEXT},
        {"baseline", WHOLE}, {"metric", TEXT}, {"status", TEXT}, {"reason", TEXT}, {"host", TEXT},
        {"hardware", TEXT}, {"measured", TEXT}, {"failed_runs", WHOLE}, {"command", TEXT},
        {"params", TEXT}, {"details", TEXT}, {"warnings", TEXT}}},
    {"bfw_axes", ", axis", {{"axis", TEXT}, {"value", TEXT}}},
    {"bfw_runs", ", place", {{"place", WHOLE}, {"id", TEXT}, {"round", WHOLE}, {"status", TEXT},
        {"reason", TEXT}, {"started", TEXT}, {"wall_s", REAL}, {"excluded", WHOLE}}},
    {"bfw_labels", ", series, label", {{"series", WHOLE}, {"label", TEXT}, {"value", TEXT}}},
    {"bfw_metrics", ", series, metric", {{"series", WHOLE}, {"metric", TEXT}, {"unit", TEXT},
        {"better", TEXT}, {"n", WHOLE}, {"median", REAL}, {"mean", REAL}, {"stddev", REAL},
        {"min", REAL}, {"max", REAL}, {"ci_low", REAL}, {"ci_high", REAL}}},
    {"bfw_values", ", series, metric, place", {{"series", WHOLE}, {"metric", TEXT},
        {"place", WHOLE}, {"round", WHOLE}, {"value", REAL}}},
    {"bfw_comparisons", ", place", {{"place", WHOLE}, {"baseline_case_id", TEXT},
        {"baseline", TEXT}, {"variant", TEXT}, {"labels", TEXT}, {"metric", TEXT},
        {"speedup", REAL}, {"ci_low", REAL}, {"ci_high", REAL}, {"rounds", WHOLE},
        {"paired", WHOLE}, {"verdict", TEXT}, {"confidence", REAL}, {"margin", REAL}}},
    {"bfw_best", "", {{"tied", WHOLE}, {"command", TEXT}}},
    {"bfw_bisection", ", place", {{"place", WHOLE}, {"axis", TEXT}, {"value", TEXT},
        {"probability", REAL}, {"usable", WHOLE}, {"outcome", TEXT}}},
};
/* clang-format on */

struct writer {
    struct script *script;
    const bfw_host *host;
    const bfw_value *report;
    bfw_value *ids; /* of each case */
};

/* Each column comes from `extra` if it is there, and otherwise from `source`. */
static void insert(struct writer *writer, enum table_id id, const bfw_value *case_id,
                   const bfw_value *source, const bfw_value *extra)
{
    const bfw_host *host = writer->host;
    const struct table *table = &tables[id];
    if (!case_id)
        return;
    size_t mark = host->mark();
    script_add(writer->script, "INSERT INTO %s (case_id", table->name);
    for (size_t i = 0; table->columns[i].name; i++)
        script_add(writer->script, ", %s", table->columns[i].name);
    script_add(writer->script, ") VALUES (%Q", host->text(case_id));
    for (size_t i = 0; table->columns[i].name; i++) {
        const bfw_value *value = host->get(extra, table->columns[i].name);
        script_add(writer->script, ", ");
        script_add_value(writer->script, value ? value : host->get(source, table->columns[i].name),
                         strcmp(table->columns[i].type, TEXT) == 0);
    }
    script_add(writer->script, ")");
    script_end_statement(writer->script);
    host->release(mark);
}

static void create_table(struct script *script, const struct table *table)
{
    script_add(script, "CREATE TABLE IF NOT EXISTS %s (\n  case_id TEXT,\n", table->name);
    for (size_t i = 0; table->columns[i].name; i++)
        script_add(script, "  %s %s,\n", table->columns[i].name, table->columns[i].type);
    script_add(script, "  PRIMARY KEY (case_id%s)\n)", table->key);
    script_end_statement(script);
}

/* FNV-1a of what a case is, whenever it was measured. */
static const char *case_digest(const bfw_host *host, const bfw_value *item)
{
    static const char *const parts[] = {"name", "runner", "axes", "params"};
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < LENGTH(parts); i++) {
        const bfw_value *part = host->get(item, parts[i]);
        for (const char *at = part ? host->to_json(part, 0) : ""; *at; at++)
            hash = (hash ^ (unsigned char)*at) * 0x100000001b3;
    }
    return host->format("%016" PRIx64, hash);
}

static const char *first_good_run(const bfw_host *host, const bfw_value *item)
{
    const bfw_value *runs = host->get(item, "runs");
    EACH_ITEM (run, runs)
        if (strcmp(member_text(host, run, "status"), "ok") == 0)
            return member_text(host, run, "id");
    return NULL;
}

/* `digest`, with a number if `key` has been seen before. */
static const char *numbered(const bfw_host *host, bfw_value *seen, const char *key,
                            const char *digest)
{
    int64_t repeats = host->integer(host->get(seen, key));
    host->put(seen, key, host->new_integer(repeats + 1));
    return repeats ? host->format("%s.%" PRId64, digest, repeats) : digest;
}

/* More rounds keep a case's id, and measuring it afresh gives a new one. Returns the ids that this
 * report replaces: the cases' own, and those that they had before their first good run. */
static const bfw_value *name_cases(struct writer *writer, const bfw_value *cases)
{
    const bfw_host *host = writer->host;
    bfw_value *seen = host->new_map(), *replaced = host->new_list();
    EACH_ITEM (item, cases) {
        const char *digest = case_digest(host, item), *run = first_good_run(host, item);
        const char *id = numbered(host, seen, digest, digest);
        if (run) {
            /* A run needs no number to tell it from another machine's, whose place may change. */
            const char *key = host->format("%s-%s", digest, run);
            host->push(replaced, host->new_text(id));
            host->push(replaced, host->new_text(host->format("%s-%s", id, run)));
            id = host->format("%s-%s", numbered(host, seen, key, digest), run);
        }
        host->push(replaced, host->new_text(id));
        host->push(writer->ids, host->new_text(id));
    }
    return replaced;
}

static void delete_cases(struct script *script, const struct table *table, const bfw_value *ids)
{
    const bfw_host *host = script->host;
    EACH_ITEM (id, ids) {
        if (id_index % IDS_PER_DELETE == 0)
            script_add(script, "DELETE FROM %s WHERE case_id IN (", table->name);
        bool last = (id_index + 1) % IDS_PER_DELETE == 0 || id_index + 1 == host->count(ids);
        script_add(script, "%Q%s", host->text(id), last ? ")" : ", ");
        if (last)
            script_end_statement(script);
    }
}

static void put_place(const bfw_host *host, bfw_value *extra, size_t index)
{
    host->put(extra, "place", host->new_integer((int64_t)index + 1));
}

static void put_interval(const bfw_host *host, bfw_value *extra, const bfw_value *source)
{
    host->put(extra, "ci_low", host->at(host->get(source, "ci"), 0));
    host->put(extra, "ci_high", host->at(host->get(source, "ci"), 1));
}

/* A row for each member of `map`, with its key in the column `key_column`. */
static void insert_members(struct writer *writer, enum table_id id, const bfw_value *case_id,
                           const bfw_value *source, const bfw_value *map, const char *key_column)
{
    const bfw_host *host = writer->host;
    bfw_value *member = host->new_map();
    EACH_MEMBER (key, map) {
        const char *text = text_at(host, map, key);
        host->put(member, key_column, host->new_text(key));
        host->put(member, "value", text ? host->new_text(text) : host->get(map, key));
        insert(writer, id, case_id, source, member);
    }
}

static void insert_series(struct writer *writer, const bfw_value *case_id, const bfw_value *series,
                          size_t index)
{
    const bfw_host *host = writer->host;
    const bfw_value *metrics = host->get(series, "metrics");
    bfw_value *extra = host->new_map();
    host->put(extra, "series", host->new_integer((int64_t)index + 1));
    insert_members(writer, LABELS, case_id, extra, host->get(series, "labels"), "label");
    EACH_MEMBER (name, metrics) {
        const bfw_value *metric = host->get(metrics, name), *values = host->get(metric, "values");
        host->put(extra, "metric", host->new_text(name));
        put_interval(host, extra, metric);
        insert(writer, METRICS, case_id, metric, extra);
        EACH_ITEM (value, values) {
            put_place(host, extra, value_index);
            host->put(extra, "round", host->at(host->get(metric, "rounds"), value_index));
            host->put(extra, "value", value);
            insert(writer, VALUES, case_id, NULL, extra);
        }
    }
}

static const bfw_value *hardware_of(const struct writer *writer, const bfw_value *item)
{
    const bfw_host *host = writer->host;
    const bfw_value *machines = host->get(writer->report, "machines");
    const char *id = member_text(host, item, "machine");
    EACH_ITEM (machine, machines)
        if (strcmp(member_text(host, machine, "id"), id) == 0)
            return host->get(machine, "summary");
    return NULL;
}

static void insert_case(struct writer *writer, const bfw_value *case_id, const bfw_value *item)
{
    const bfw_host *host = writer->host;
    const bfw_value *runs = host->get(item, "runs"), *series = host->get(item, "series");
    size_t mark = host->mark();
    bfw_value *extra = host->new_map();
    host->put(extra, "hardware", hardware_of(writer, item));
    insert(writer, CASES, case_id, item, extra);
    insert_members(writer, AXES, case_id, NULL, host->get(item, "axes"), "axis");
    EACH_ITEM (run, runs) {
        put_place(host, extra, run_index);
        host->put(extra, "excluded",
                  host->new_bool(host->integer(host->get(run, "excluded")) != 0));
        insert(writer, RUNS, case_id, run, extra);
    }
    EACH_ITEM (one, series)
        insert_series(writer, case_id, one, one_index);
    host->release(mark);
}

/* The id of the case whose index is the member `key` of `map`; NULL if there is none. */
static const bfw_value *id_at(const struct writer *writer, const bfw_value *map, const char *key)
{
    const bfw_host *host = writer->host;
    const bfw_value *index = host->get(map, key);
    return index ? host->at(writer->ids, (size_t)host->integer(index)) : NULL;
}

static void insert_findings(struct writer *writer)
{
    const bfw_host *host = writer->host;
    const bfw_value *comparisons = host->get(writer->report, "comparisons");
    const bfw_value *best = host->get(writer->report, "best");
    const bfw_value *searches = host->get(writer->report, "first_bad");
    bfw_value *extra = host->new_map();
    EACH_ITEM (comparison, comparisons) {
        put_place(host, extra, comparison_index);
        put_interval(host, extra, comparison);
        host->put(extra, "baseline_case_id", id_at(writer, comparison, "baseline_case"));
        insert(writer, COMPARISONS, id_at(writer, comparison, "variant_case"), comparison, extra);
    }
    EACH_ITEM (winner, best)
        insert(writer, BEST, id_at(writer, winner, "case"), winner, NULL);
    EACH_ITEM (search, searches) {
        const bfw_value *values = host->get(search, "values");
        host->put(extra, "axis", host->get(search, "axis"));
        host->put(extra, "outcome", host->get(search, "outcome"));
        EACH_ITEM (value, values) {
            put_place(host, extra, value_index);
            insert(writer, BISECTION, id_at(writer, value, "case"), value, extra);
        }
    }
}

void report_write(struct script *script, const bfw_value *report)
{
    const bfw_host *host = script->host;
    struct writer writer = {script, host, report, host->new_list()};
    const bfw_value *cases = host->get(report, "cases");
    const bfw_value *replaced = name_cases(&writer, cases);
    for (size_t i = 0; i < TABLES; i++) {
        create_table(script, &tables[i]);
        delete_cases(script, &tables[i], replaced);
    }
    EACH_ITEM (item, cases)
        insert_case(&writer, host->at(writer.ids, item_index), item);
    insert_findings(&writer);
}
