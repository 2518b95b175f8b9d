#include "report/side_tables.h"

#include "report/metric_cells.h"
#include "report/rows.h"

#include <math.h>

const json_t *side_tables_distance(const json_t *one_series)
{
    EACH_MEMBER (name, metric, value_get(one_series, "metrics"))
        if (value_get_flag(metric, "distance") && value_get_integer(metric, "n"))
            return metric;
    return NULL;
}

static void set_interval(table *grid, const json_t *distance)
{
    const json_t *low = json_array_get(value_get(distance, "ci"), 0),
                 *high = json_array_get(value_get(distance, "ci"), 1);
    const char *unit = value_get_text(distance, "unit");
    double step = value_get_number(distance, "step", 0);
    AUTO_FREE char *ends =
        json_is_number(low) && json_is_number(high) && !json_equal(low, high)
            ? text_format("%s to %s",
                          metric_cells_figure(fmax(json_number_value(low), 0), unit, step).text,
                          metric_cells_figure(json_number_value(high), unit, step).text)
            : NULL;
    table_set(grid, (column){"Interval", COLUMN_NUMBER}, ends);
}

void side_tables_add_distances(result_set *results, const json_t *rows, const json_t *titles,
                               bool hosts)
{
    AUTO_JSON json_t *seen = json_object(), *comparisons = rows_index_comparisons(results);
    table grid = table_new();
    grid.titles = titles;
    EACH_ITEM (row, rows) {
        const json_t *reported = results_case(results, rows_case(row)), *one = rows_series(row),
                     *distance = side_tables_distance(one);
        /* A case's series mostly repeat one distance, which then needs no labels. */
        AUTO_FREE char *key =
            text_format("%zu %g", rows_case(row), value_get_number(distance, "median", NAN));
        if (!distance || value_get(seen, key))
            continue;
        value_set(seen, key, json_true());
        bool repeated = true;
        EACH_ITEM (other, value_get(reported, "series"))
            repeated &= json_equal(value_get(side_tables_distance(other), "median"),
                                   value_get(distance, "median"));
        rows_add(&grid, reported, repeated ? NULL : one);
        table_set(&grid, (column){"Host", COLUMN_NAME},
                  hosts ? value_get_text(reported, "host") : NULL);
        EACH_MEMBER (name, metric, value_get(one, "metrics")) {
            if (value_get_flag(metric, "exact"))
                metric_cells_set_median(&grid, name, metric);
            if (metric == distance)
                set_interval(&grid, distance);
        }
        metric_cells_set_quality(&grid,
                                 rows_find_comparison(results, comparisons, rows_case(row), one));
    }
    table_publish(&grid, results, "quality", "How far the output is from the reference's");
}

void side_tables_add_breakdowns(result_set *results, const json_t *rows, const json_t *titles,
                                bool hosts)
{
    AUTO_JSON json_t *families = json_object();
    EACH_ITEM (row, rows)
        EACH_MEMBER (name, metric, value_get(rows_series(row), "metrics")) {
            AUTO_FREE char *family =
                text_slice(name, strchr(name, '.') ? strcspn(name, ".") + 1 : 0);
            if (value_get_number(metric, "median", 0) != 0)
                value_set(families, family, NULL);
        }
    EACH_MEMBER (family, unused, families) {
        table grid = table_new();
        grid.titles = titles;
        EACH_ITEM (row, rows) {
            const json_t *reported = results_case(results, rows_case(row)), *one = rows_series(row);
            bool started = false;
            EACH_MEMBER (name, metric, value_get(one, "metrics")) {
                if (text_equal(name, value_get_text(reported, "metric")) ||
                    metric_cells_is_shown(metric) || !text_starts(name, family) ||
                    (!*family && strchr(name, '.')))
                    continue;
                if (!started)
                    rows_add(&grid, reported, one);
                started = true;
                table_set(&grid, (column){"Host", COLUMN_NAME},
                          hosts ? value_get_text(reported, "host") : NULL);
                metric_cells_set_median(&grid, name + strlen(family), metric);
            }
        }
        AUTO_FREE char *title =
            *family ? text_format("Medians of %s*", family) : text_copy("Other medians");
        table_publish(&grid, results, "breakdown", title);
    }
}
