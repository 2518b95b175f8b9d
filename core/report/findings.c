#include "report/findings.h"

#include "base/words.h"
#include "report/cases.h"

size_t findings_index(const section *where, const json_t *position)
{
    size_t at = json_integer_value(position);
    return json_is_integer(position) && at < where->loaded->count ? where->reported_as[at]
                                                                  : SIZE_MAX;
}

json_t *findings_case(const section *where, const json_t *position)
{
    return results_case(where->results, findings_index(where, position));
}

json_t *findings_renumber(const section *where, const json_t *members)
{
    json_t *copies = json_array();
    EACH_ITEM (member, members) {
        size_t index = findings_index(where, value_get(member, "case"));
        json_t *copy = value_copy_map(member);
        value_set(copy, "case", index == SIZE_MAX ? NULL : json_integer((json_int_t)index));
        value_push(copies, copy);
    }
    return copies;
}

static json_t *varied_axes(const json_t *finding, const json_t *reported)
{
    json_t *axes = json_object();
    EACH_ITEM (axis, value_get(finding, value_get(finding, "varied") ? "varied" : "over")) {
        const json_t *value = value_get(value_get(reported, "axes"), json_string_value(axis));
        if (value)
            value_set(axes, json_string_value(axis), value_share(value));
    }
    return axes;
}

char *findings_title(const json_t *finding, const json_t *reported)
{
    AUTO_JSON json_t *axes = varied_axes(finding, reported);
    return json_object_size(axes) ? value_show_pairs(axes) : cases_title(reported);
}

char *findings_phrase(const json_t *finding, const json_t *reported, const json_t *known)
{
    AUTO_JSON json_t *axes = varied_axes(finding, reported), *own = json_array();
    EACH_MEMBER (axis, value, axes) {
        AUTO_FREE char *shown = value_show(value);
        if (!json_equal(value, value_get(value_get(known, "axes"), axis)))
            value_push(own, value_format("%s=%s", axis, shown));
    }
    if (json_object_size(axes) < 2 || !json_array_size(own))
        return findings_title(finding, reported);
    AUTO_FREE char *listed = words_enumerate(own);
    return text_format("the %s with %s", known ? "one" : "case", listed);
}

void findings_add_row(table *grid, const json_t *finding, const json_t *reported)
{
    AUTO_JSON json_t *axes = varied_axes(finding, reported);
    table_add_row(grid);
    table_set_names(grid, axes);
}

char *findings_place(const json_t *finding)
{
    AUTO_FREE char *within = value_show_pairs(value_get(finding, "axes"));
    return text_format("%s%s", *within ? " for " : "", within);
}
