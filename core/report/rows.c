#include "report/rows.h"

static char *comparison_key(size_t variant_case, const json_t *labels)
{
    AUTO_FREE char *text = value_dump(labels, VALUE_SORTED);
    return text_format("%zu %s", variant_case, text);
}

json_t *rows_index_comparisons(const result_set *results)
{
    json_t *index = json_object();
    for (size_t i = 0; i < results->pair_count; i++) {
        AUTO_FREE char *key = comparison_key(results->pairs[i].variant, results->pairs[i].labels);
        if (!results->pairs[i].confirmation)
            value_set(index, key, json_integer((json_int_t)i));
    }
    return index;
}

const reported_pair *rows_find_comparison(const result_set *results, const json_t *index,
                                          size_t variant_case, const json_t *one_series)
{
    AUTO_FREE char *key = comparison_key(variant_case, value_get(one_series, "labels"));
    return value_get(index, key) ? &results->pairs[value_get_integer(index, key)] : NULL;
}

void rows_add(table *grid, const json_t *reported, const json_t *one_series)
{
    table_add_row(grid);
    table_set_names(grid, value_get(reported, "axes"));
    if (value_get(reported, "variant"))
        table_set(
            grid,
            (column){text_or(value_get_text(reported, "compared_axis"), "variant"), COLUMN_NAME},
            value_get_text(reported, "variant"));
    EACH_MEMBER (name, value, value_get(one_series, "labels")) {
        /* A label must not hide an axis of the same name. */
        const json_t *axis = value_get(value_get(reported, "axes"), name);
        AUTO_FREE char *title = text_format("%s%s", name,
                                            axis && !json_equal(axis, value) ? " (reported)" : ""),
                       *shown = value_show(value);
        table_set(grid, (column){title, COLUMN_NAME}, shown);
    }
}

json_t *rows_order(const json_t *cases, size_t first_case)
{
    AUTO_JSON json_t *groups = json_object();
    for (size_t index = first_case; index < json_array_size(cases); index++) {
        const json_t *reported = json_array_get(cases, index);
        AUTO_FREE char *group = value_show(value_get(reported, "group"));
        EACH_ITEM (one, value_get(reported, "series")) {
            AUTO_FREE char *labels = value_dump(value_get(one, "labels"), VALUE_SORTED);
            value_push(value_list_at(value_map_at(groups, group), labels),
                       json_pack("[IO]", (json_int_t)index, one));
        }
    }
    json_t *rows = json_array();
    EACH_MEMBER (group, by_labels, groups)
        EACH_MEMBER (labels, together, by_labels)
            json_array_extend(rows, together);
    return rows;
}

size_t rows_case(const json_t *row)
{
    return (size_t)json_integer_value(json_array_get(row, 0));
}

const json_t *rows_series(const json_t *row)
{
    return json_array_get(row, 1);
}
