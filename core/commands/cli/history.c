/* bfw history */
#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/publish.h"
#include "report/results.h"
#include "report/table.h"
#include "store/sittings.h"

static table tabulate(const json_t *sittings)
{
    static const struct {
        const char *key;
        column where;
    } columns[] = {
        {"started", {"Started", COLUMN_TEXT}},  {"kind", {"Kind", COLUMN_TEXT}},
        {"name", {"Name", COLUMN_TEXT}},        {"host", {"Host", COLUMN_TEXT, 1}},
        {"file", {"File", COLUMN_TEXT, 1}},     {"runs", {"Runs", COLUMN_NUMBER}},
        {"wrong", {"Wrong", COLUMN_NUMBER, 1}}, {"seed", {"Seed", COLUMN_NUMBER, 2}},
    };
    table grid = table_new();
    EACH_ITEM (one, sittings) {
        table_add_row(&grid);
        table_set(&grid, (column){"Sitting", COLUMN_TEXT}, value_get_text(one, "id"));
        for (size_t i = 0; i < LENGTH(columns); i++) {
            AUTO_FREE char *shown = value_show(value_get(one, columns[i].key));
            table_set(&grid, columns[i].where, shown);
        }
    }
    return grid;
}

int command_history(const arguments *given)
{
    failure why;
    CLEANUP(outputs_free) outputs reports = {0};
    AUTO_JSON json_t *inputs = inputs_named(given, false);
    AUTO_STORE store *db =
        publish_choose(&reports, given, "table", &why) &&
                outputs_spare(&reports, inputs_store_path(given), "the store", &why)
            ? inputs_read(inputs, given, &why)
            : NULL;
    AUTO_JSON json_t *all = db ? store_history(db) : NULL;
    if (!db || !store_check(db, &why))
        return command_fail(EXIT_USAGE, &why);
    AUTO_RESULTS result_set *results = results_new("history", "Sittings");
    json_t *sittings = value_list_at(value_get(results->json, "report"), "sittings");
    EACH_ITEM (one, all) {
        if (!value_get(one, "runs") ||
            (value_get(given, "name") &&
             !json_equal(value_get(given, "name"), value_get(one, "name"))))
            continue;
        value_set(one, "file", value_share(value_get(value_get(one, "settings"), "file")));
        for (const char *const *key = (const char *[]){"stamp", "shared", "plan", "settings", NULL};
             *key; key++)
            json_object_del(one, *key);
        value_push(sittings, value_share(one));
    }
    table shown = tabulate(sittings), data = tabulate(sittings);
    table_publish(&shown, results, "history", "");
    value_set(results->json, "data", table_finish(&data, "history", "", false));
    return publish_results(&reports, results);
}
