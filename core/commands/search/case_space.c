#include "search/case_space.h"

#include <math.h>

/* {axis: {value as shown: how many cases have it}}, in the order of the matrix. */
static json_t *count_values(const json_t *cases)
{
    json_t *by_axis = json_object();
    EACH_ITEM (axes, cases)
        EACH_MEMBER (axis, value, axes) {
            AUTO_FREE char *shown = value_show(value);
            json_t *counts = value_map_at(by_axis, axis);
            value_set(counts, shown, json_integer(value_get_integer(counts, shown) + 1));
        }
    return by_axis;
}

static bool varies(const json_t *counts, size_t cases)
{
    EACH_MEMBER (shown, count, counts)
        if ((size_t)json_integer_value(count) == cases)
            return false;
    return true;
}

typedef struct ranked_value {
    const char *shown;
    double number;
} ranked_value;

static int by_number(const void *left, const void *right)
{
    const ranked_value *a = left, *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

/* Puts each value's level in the place of its count. Returns whether the levels are ordered. */
static bool assign_levels(json_t *values)
{
    AUTO_FREE ranked_value *ranked = NEW(ranked_value, json_object_size(values));
    size_t count = 0;
    bool ordered = true;
    EACH_MEMBER (shown, unused, values) {
        ranked[count].shown = shown;
        ordered &= text_to_number(shown, &ranked[count].number) && isfinite(ranked[count].number);
        count++;
    }
    if (ordered)
        qsort(ranked, count, sizeof *ranked, by_number);
    for (size_t level = 0; level < count; level++)
        json_integer_set(value_get(values, ranked[level].shown), (json_int_t)level);
    return ordered;
}

case_space case_space_of(const json_t *cases)
{
    AUTO_JSON json_t *by_axis = count_values(cases);
    case_space made = {.names = json_array()};
    EACH_MEMBER (axis, counts, by_axis)
        if (varies(counts, json_array_size(cases)))
            value_push(made.names, value_text(axis));
    made.points = space_new(json_array_size(cases), json_array_size(made.names));
    EACH_ITEM (name, made.names) {
        json_t *levels = value_get(by_axis, json_string_value(name));
        made.points.factors[name_index].ordered = assign_levels(levels);
        EACH_ITEM (axes, cases) {
            const json_t *value = json_object_get(axes, json_string_value(name));
            AUTO_FREE char *shown = value_show(value);
            space_levels(&made.points, axes_index)[name_index] =
                value ? (int32_t)value_get_integer(levels, shown) : NO_LEVEL;
        }
    }
    space_finish(&made.points);
    return made;
}

void case_space_free(case_space *grid)
{
    space_free(&grid->points);
    json_decref(grid->names);
}
