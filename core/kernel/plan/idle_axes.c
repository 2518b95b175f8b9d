#include "plan/idle_axes.h"

#include "base/notice.h"
#include "plan/references.h"

/* Whether the cases that differ from `one` in this axis alone exist, and all have its settings. */
static bool ignores_axis(const plan *whole, const bench_case *one, const char *axis)
{
    bool has_neighbour = false;
    EACH_OF (const bench_case, other, whole->cases, whole->case_count) {
        bool is_neighbour = json_object_size(other->point) == json_object_size(one->point);
        EACH_MEMBER (name, value, one->point)
            is_neighbour = is_neighbour && json_equal(value, value_get(other->point, name)) !=
                                               text_equal(name, axis);
        if (is_neighbour && (other->recipe.runner != one->recipe.runner ||
                             !json_equal(other->recipe.params, one->recipe.params)))
            return false;
        has_neighbour |= is_neighbour;
    }
    return has_neighbour;
}

/* --set may replace what an axis feeds. Two cases are asked, since one may ignore it on purpose. */
static void warn_of_replaced_axes(const plan *whole)
{
    if (!json_object_size(whole->file.overlay) || !whole->case_count)
        return;
    EACH_MEMBER (axis, unused, whole->cases[0].point)
        if (!text_equal(axis, whole->settings.compare.axis) &&
            ignores_axis(whole, whole->cases, axis) &&
            ignores_axis(whole, &whole->cases[whole->case_count - 1], axis))
            notice(NOTICE_WARNING,
                   "the values of the axis %s give equal settings; see whether --set replaces what "
                   "refers to it",
                   axis);
}

/* These are read once for all cases, so an axis cannot reach them as it does other strings. */
static void warn_of_axes_in_settings(const plan *whole)
{
    AUTO_JSON json_t *names = json_object();
    const json_t *compare = value_get(whole->file.tree, "compare");
    for (const char *const *key = (const char *[]){"metric", "limits", "margin", NULL}; *key; key++)
        references_collect(value_get(compare, *key), names);
    references_collect(value_get(whole->file.tree, "measure"), names);
    EACH_MEMBER (name, unused, names)
        if (value_has_text(whole->matrix.axis_names, name))
            notice(NOTICE_WARNING,
                   "compare and measure hold for all cases, so ${%s} there has its value from "
                   "vars, and not from the axis",
                   name);
}

/* As in `users = [1, 4]` with "-np ${users}", where the rows seem to be of 1 and 4 users. */
static void warn_of_diverted_axes(const plan *whole)
{
    EACH_ITEM (item, whole->matrix.axis_names) {
        const char *axis = json_string_value(item);
        EACH_OF (const bench_case, one, whole->cases, whole->case_count)
            if (value_get(whole->matrix.variable_names, axis) && value_get(one->point, axis) &&
                one->recipe.runner && layers_leave_default(&one->recipe, &whole->matrix, axis)) {
                notice(
                    NOTICE_WARNING,
                    "the axis %s is a variable, so the parameter of that name keeps its default; "
                    "write %s = \"${%s}\" in params, or rename the axis",
                    axis, axis, axis);
                break;
            }
    }
}

void idle_axes_warn(const plan *whole)
{
    warn_of_replaced_axes(whole);
    warn_of_axes_in_settings(whole);
    warn_of_diverted_axes(whole);
}
