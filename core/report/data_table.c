/* The table for spreadsheets: a row for each metric, with nothing rounded. */
#include "base/notice.h"
#include "report/rows.h"
#include "report/tables.h"

static void set_raw(table *grid, const char *title, const json_t *value)
{
    AUTO_FREE char *shown = value_show(value);
    table_set(grid, (column){title, json_is_string(value) ? COLUMN_TEXT : COLUMN_NUMBER}, shown);
}

static void add_data_row(table *grid, const json_t *reported, const json_t *one_series,
                         const char *name, const json_t *compared)
{
    const json_t *metric = value_get(value_get(one_series, "metrics"), name);
    rows_add(grid, reported, one_series);
    for (const char *const *key = (const char *[]){"name", "host", "status", NULL}; *key; key++)
        table_set(grid, (column){*key, COLUMN_TEXT}, value_get_text(reported, *key));
    table_set(grid, (column){"metric", COLUMN_TEXT}, name);
    table_set(grid, (column){"unit", COLUMN_TEXT}, value_get_text(metric, "unit"));
    for (const char *const *key =
             (const char *[]){"n", "median", "mean", "stddev", "min", "max", NULL};
         *key; key++)
        set_raw(grid, *key, value_get(metric, *key));
    set_raw(grid, "speedup", value_get(compared, "speedup"));
    set_raw(grid, "speedup_low", json_array_get(value_get(compared, "ci"), 0));
    set_raw(grid, "speedup_high", json_array_get(value_get(compared, "ci"), 1));
    table_set(grid, (column){"verdict", COLUMN_TEXT}, value_get_text(compared, "verdict"));
    set_raw(grid, "failed_runs", value_get(reported, "failed_runs"));
    table_set(grid, (column){"reason", COLUMN_TEXT}, value_get_text(reported, "reason"));
}

/* Renaming either would break the programs that read such a sheet by its titles today. */
static void warn_of_equal_titles(const table *grid)
{
    AUTO_JSON json_t *seen = json_object();
    EACH_OF (const table_column, own, grid->columns, grid->column_count) {
        if (value_get(seen, own->title))
            notice(NOTICE_WARNING,
                   "the sheet has two columns named %s; the first is your axis or label",
                   own->title);
        value_set(seen, own->title, json_true());
    }
}

json_t *tables_data(const result_set *results)
{
    AUTO_JSON json_t *comparisons = rows_index_comparisons(results);
    table grid = table_new();
    EACH_ITEM (reported, results_list(results, "cases")) {
        if (!json_array_size(value_get(reported, "series")))
            add_data_row(&grid, reported, NULL, NULL, NULL);
        EACH_ITEM (one, value_get(reported, "series")) {
            const reported_pair *pair =
                rows_find_comparison(results, comparisons, reported_index, one);
            EACH_MEMBER (name, metric, value_get(one, "metrics"))
                add_data_row(&grid, reported, one, name,
                             pair && text_equal(name, pair->metric) ? pair->json : NULL);
        }
    }
    warn_of_equal_titles(&grid);
    return table_finish(&grid, "results", "", false);
}
