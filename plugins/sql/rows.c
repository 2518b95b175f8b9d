/* The `rows` layout: the engines' rows in one table, with no column of bfw's, so that the engine's
 * own scripts can go on reading and adding to it. */
#include "kit/kit.h"
#include "script.h"

#include <string.h>

#define NEW_ROWS "bfw_new_rows"

struct column {
    const char *key, *name;
    uint32_t types; /* a mask of those that its values have */
};

struct table {
    const char *name;
    struct column *columns;
    size_t count;
};

/* For each key of any row, in order of appearance, the mask of its values' types. */
static const bfw_value *survey_types(const bfw_host *host, const bfw_value *entries)
{
    bfw_value *types = host->new_map();
    EACH_ITEM (entry, entries) {
        const bfw_value *row = host->get(entry, "row");
        EACH_MEMBER (key, row) {
            const bfw_value *known = host->get(types, key);
            int64_t mask = host->integer(known) | host->type(host->get(row, key));
            if (!known || mask != host->integer(known))
                host->put(types, key, host->new_integer(mask));
        }
    }
    return types;
}

/* To SQLite, "PP" and "pp" are one name. */
static const char *unused_name(const bfw_host *host, bfw_value *used, const char *key)
{
    const char *name = *key ? key : "_";
    for (int repeat = 2; host->get(used, text_lower(host, name)); repeat++)
        name = host->format("%s_%d", key, repeat);
    host->put(used, text_lower(host, name), host->new_bool(true));
    return name;
}

static struct table plan_table(const bfw_host *host, const char *name, const bfw_value *entries)
{
    const bfw_value *types = survey_types(host, entries);
    struct table table = {name, host->alloc(host->count(types) * sizeof(struct column))};
    bfw_value *used = host->new_map();
    EACH_MEMBER (key, types) {
        uint32_t mask = (uint32_t)host->integer(host->get(types, key));
        if (mask != BFW_LIST) /* samples have no column in an engine's own table either */
            table.columns[table.count++] = (struct column){key, unused_name(host, used, key), mask};
    }
    return table;
}

static bool holds_text(const struct column *column)
{
    return column->types == BFW_NONE || column->types & (BFW_STRING | BFW_LIST | BFW_MAP);
}

/* PostgreSQL's INTEGER and REAL have 32 bits. */
static const char *type_name(const struct column *column)
{
    if (holds_text(column))
        return "TEXT";
    return column->types & BFW_REAL ? "DOUBLE PRECISION" : "BIGINT";
}

static const char *list_names(const bfw_host *host, const struct table *table, const char *prefix)
{
    const char *list = "";
    for (size_t i = 0; i < table->count; i++) {
        char *name = sqlite3_mprintf("%s\"%w\"", prefix, table->columns[i].name);
        list = host->format("%s%s%s", list, i ? ", " : "", name);
        sqlite3_free(name);
    }
    return list;
}

static void create_table(struct script *script, const struct table *table)
{
    script_add(script, "CREATE TABLE IF NOT EXISTS \"%w\" (", table->name);
    for (size_t i = 0; i < table->count; i++)
        script_add(script, "%s\n  \"%w\" %s", i ? "," : "", table->columns[i].name,
                   type_name(&table->columns[i]));
    script_add(script, "\n)");
    script_end_statement(script);

    for (size_t i = 0; i < table->count; i++) {
        const struct column *column = &table->columns[i];
        if (!script_lacks_column(script, table->name, column->name))
            continue;
        script_add(script, "ALTER TABLE \"%w\" ADD COLUMN \"%w\" %s", table->name, column->name,
                   type_name(column));
        script_end_statement(script);
    }
}

/* The rows wait in a table with the types of the real one, so that they compare as stored. */
static void stage_rows(struct script *script, const struct table *table, const char *names,
                       const bfw_value *entries)
{
    const bfw_host *host = script->host;
    script_add(script, "CREATE TEMPORARY TABLE " NEW_ROWS " AS SELECT %s FROM \"%w\" t LIMIT 0",
               list_names(host, table, "t."), table->name);
    script_end_statement(script);
    EACH_ITEM (entry, entries) {
        size_t mark = host->mark();
        const bfw_value *row = host->get(entry, "row");
        script_add(script, "INSERT INTO " NEW_ROWS " (%s) VALUES (", names);
        for (size_t j = 0; j < table->count; j++) {
            const struct column *column = &table->columns[j];
            script_add(script, j ? ", " : "");
            script_add_value(script, host->get(row, column->key), holds_text(column));
        }
        script_add(script, ")");
        script_end_statement(script);
        host->release(mark);
    }
}

/* Among equal rows, each stored one counts -1 and each new one +1. What takes the running sum
 * above zero is added: a row that the report has twice and the table once is added once. */
static void add_missing_rows(struct script *script, const struct table *table, const char *names)
{
    script_add(script,
               "INSERT INTO \"%w\" (%s)\n"
               "  SELECT %s FROM (\n"
               "    SELECT *, sum(CASE bfw_place WHEN 0 THEN -1 ELSE 1 END)\n"
               "      OVER (PARTITION BY %s ORDER BY bfw_place) AS bfw_surplus\n"
               "    FROM (SELECT %s, 0 AS bfw_place FROM \"%w\"\n"
               "      UNION ALL SELECT *, row_number() OVER () FROM " NEW_ROWS ") AS every_row\n"
               "  ) AS counted WHERE bfw_surplus > 0 ORDER BY bfw_place",
               table->name, names, names, names, names, table->name);
    script_end_statement(script);
    script_add(script, "DROP TABLE " NEW_ROWS);
    script_end_statement(script);
}

void rows_write(struct script *script, const char *name, const bfw_value *entries)
{
    struct table table = plan_table(script->host, name, entries);
    if (table.count == 0)
        return;
    const char *names = list_names(script->host, &table, "");
    create_table(script, &table);
    stage_rows(script, &table, names, entries);
    add_missing_rows(script, &table, names);
}
