#include "report/limits_report.h"

#include "base/units.h"

#include <math.h>

static const char *unit_of(const json_t *reported, const char *metric)
{
    EACH_ITEM (one, value_get(reported, "series"))
        if (value_get(value_get(one, "metrics"), metric))
            return value_get_text(value_get(value_get(one, "metrics"), metric), "unit");
    return NULL;
}

static char *describe_misses(const json_t *reported)
{
    buffer text = {0};
    EACH_ITEM (miss, value_get(reported, "misses")) {
        const char *metric = text_or(value_get_text(miss, "metric"), "");
        double value = value_get_number(miss, "value", NAN);
        short_text shown = text_equal(unit_of(reported, metric), "B") ? units_show_size(value)
                                                                      : units_show_figure(value);
        buffer_separate(&text, ", and ");
        buffer_format(&text, "%s is %s where the limit is %s", metric,
                      isnan(value) ? "not measured" : shown.text,
                      text_or(value_get_text(miss, "limit"), ""));
    }
    return buffer_take(&text);
}

void limits_report_mark(const section *where, const json_t *finding)
{
    EACH_MEMBER (key, missing, value_get(finding, "missing")) {
        json_t *reported = findings_case(where, value_get(missing, "case"));
        if (!reported)
            continue;
        value_set(reported, "misses", value_share(value_get(missing, "misses")));
        if (!text_equal(value_get_text(reported, "status"), "pending"))
            continue;
        AUTO_FREE char *reason = describe_misses(reported);
        value_set_text(reported, "status", "skipped");
        value_set_text(reported, "reason", reason);
    }
}

bool limits_report_nearest(const section *where, const json_t *finding)
{
    const json_t *nearest = NULL;
    EACH_MEMBER (key, missing, value_get(finding, "missing"))
        if (findings_case(where, value_get(missing, "case")) &&
            value_get_number(missing, "excess", 1) < value_get_number(nearest, "excess", INFINITY))
            nearest = missing;
    if (!nearest)
        return false;
    const json_t *reported = findings_case(where, value_get(nearest, "case"));
    value_push(value_list_at(value_get(where->results->json, "report"), "nearest"),
               json_pack("{s:o, s:o, s:I, s:o}", "name", value_text(where->loaded->name), "axes",
                         value_copy_map(value_get(reported, "axes")), "case",
                         (json_int_t)findings_index(where, value_get(nearest, "case")), "misses",
                         value_share(value_get(nearest, "misses"))));
    AUTO_FREE char *place = findings_place(finding),
                   *title = findings_phrase(finding, reported, NULL),
                   *misses = describe_misses(reported);
    bool tried_all = !value_get(finding, "trail") && !value_get(finding, "out_of_time");
    results_conclude(where->results, "No case%s%s meets the limits. The nearest is %s: %s.",
                     tried_all ? "" : " that was tried", place, title, misses);
    return true;
}
