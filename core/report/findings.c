#include "report/findings.h"

#include "report/results.h"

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
