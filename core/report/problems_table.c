/* The table of the cases that were not measured, gathered by reason. */
#include "base/words.h"
#include "report/tables.h"

enum { MOST_VALUES_NAMED = 6 };

const char *tables_status_tone(const char *status)
{
    return text_equal(status, "ok")                                         ? "good"
           : text_equal(status, "skipped") || text_equal(status, "pending") ? "dim"
           : text_equal(status, "oom")                                      ? "warn"
                                                                            : "bad";
}

/* "mode=a,b size=1": the values that these cases have. */
static char *summarise_axes(const json_t *members)
{
    AUTO_JSON json_t *values = json_object();
    EACH_ITEM (reported, members)
        EACH_MEMBER (axis, value, value_get(reported, "axes")) {
            AUTO_FREE char *shown = value_show(value);
            value_set(value_map_at(values, axis), shown, NULL);
        }
    buffer out = {0};
    double combinations = 1;
    EACH_MEMBER (axis, seen, values) {
        combinations *= (double)json_object_size(seen);
        AUTO_JSON json_t *names = value_keys(seen);
        AUTO_FREE char *listed = json_array_size(names) > MOST_VALUES_NAMED
                                     ? text_format("(%zu values)", json_array_size(names))
                                     : words_join(names, ", ");
        buffer_separate(&out, "; ");
        buffer_format(&out, "%s=%s", axis, listed);
    }
    if (combinations > (double)json_array_size(members))
        buffer_text(&out, " (not every combination)");
    return buffer_take(&out);
}

void tables_add_problems(result_set *results, size_t first_case, const char *const *statuses)
{
    const json_t *cases = results_list(results, "cases");
    AUTO_JSON json_t *by_reason = json_object(), *wanted = value_words(statuses);
    for (size_t index = first_case; index < json_array_size(cases); index++) {
        const json_t *reported = json_array_get(cases, index);
        const char *status = text_or(value_get_text(reported, "status"), "");
        AUTO_FREE char *key =
            text_format("%s %s", status, text_or(value_get_text(reported, "reason"), ""));
        if (value_has_text(wanted, status))
            value_push(value_list_at(by_reason, key), value_share(reported));
    }
    table grid = table_new();
    EACH_MEMBER (key, members, by_reason) {
        const json_t *first = json_array_get(members, 0);
        const char *status = value_get_text(first, "status");
        AUTO_FREE char *which = summarise_axes(members);
        table_add_row(&grid);
        table_set_toned(&grid, (column){"Status", COLUMN_TEXT}, status, tables_status_tone(status));
        table_set_format(&grid, (column){"Cases", COLUMN_NUMBER}, "%zu", json_array_size(members));
        table_set(&grid, (column){"Which", COLUMN_TEXT}, which);
        table_set(&grid, (column){"Reason", COLUMN_TEXT},
                  text_or(value_get_text(first, "reason"),
                          text_equal(status, "pending") ? "not run yet" : NULL));
    }
    table_publish(&grid, results, "problems", "Not measured, or not in full");
}
