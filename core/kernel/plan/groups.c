#include "plan/groups.h"

#include "base/notice.h"
#include "base/words.h"

static size_t add_group(plan *out)
{
    APPEND(out->groups, out->group_count, (case_group){0});
    return out->group_count - 1;
}

/* A value that is written twice is an A/A test; the repeat needs a name of its own. */
static char *name_variant(json_t *seen, const json_t *value)
{
    AUTO_FREE char *shown = value_show(value);
    int64_t count = value_get_integer(seen, shown) + 1;
    value_set(seen, shown, json_integer(count));
    return count == 1 ? text_copy(shown) : text_format("%s (%lld)", shown, (long long)count);
}

static void join_group(plan *out, size_t index, json_t *groups_by_axes)
{
    bench_case *member = &out->cases[index];
    const char *axis = out->settings.compare.axis;
    if (value_get(member->axes, axis)) {
        AUTO_JSON json_t *others = value_copy_map(member->point);
        json_object_del(others, axis);
        json_t *known = value_map_at(groups_by_axes, identifier_of_value(others).hex);
        if (!value_get(known, "group"))
            value_set(known, "group", json_integer((json_int_t)add_group(out)));
        member->group = value_get_integer(known, "group");
        member->variant =
            name_variant(value_map_at(known, "variants"), value_get(member->axes, axis));
    } else {
        member->group = add_group(out);
    }
    case_group *group = &out->groups[member->group];
    APPEND(group->members, group->count, index);
}

static const char *choose_baseline(const plan *out, bool from_first, failure *why)
{
    const char *wanted = from_first ? NULL : out->settings.compare.baseline;
    AUTO_JSON json_t *variants = json_object();
    for (size_t i = 0; i < out->case_count; i++) {
        const char *variant = out->cases[i].variant;
        if (variant && (!wanted || text_equal(variant, wanted)))
            return variant;
        if (variant)
            value_set(variants, variant, NULL);
    }
    AUTO_JSON json_t *known = value_keys(variants);
    words_unknown(why, config_place(&out->file, "compare.baseline"), "baseline",
                  text_or(wanted, ""), known);
    return NULL;
}

bool groups_form(plan *out, bool from_first, failure *why)
{
    const char *axis = out->settings.compare.axis;
    if (axis && !value_has_text(out->matrix.axis_names, axis))
        return words_unknown(why, config_place(&out->file, "compare.axis"), "axis", axis,
                             out->matrix.axis_names);
    AUTO_JSON json_t *groups_by_axes = json_object();
    for (size_t i = 0; i < out->case_count; i++)
        join_group(out, i, groups_by_axes);
    const char *baseline = axis ? choose_baseline(out, from_first, why) : NULL;
    if (axis && !baseline)
        return false;
    for (case_group *group = out->groups; group < out->groups + out->group_count; group++) {
        group->leader = group->members[0];
        for (size_t i = 0; i < group->count && baseline; i++) {
            bench_case *member = &out->cases[group->members[i]];
            member->baseline = text_equal(member->variant, baseline);
            if (member->baseline) {
                group->leader = group->members[i];
                group->compared = group->count > 1;
            }
        }
    }
    return true;
}

typedef struct twin {
    identifier key;
    identifier axes; /* orders twins the same way however the file orders them */
    size_t index;
} twin;

static int compare_twins(const void *left, const void *right)
{
    const twin *a = left, *b = right;
    int order = strcmp(a->key.hex, b->key.hex);
    if (!order)
        order = strcmp(a->axes.hex, b->axes.hex);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

static void warn_of_equal_variants(const plan *out, size_t first, size_t second)
{
    const bench_case *a = &out->cases[first < second ? first : second],
                     *b = &out->cases[first < second ? second : first];
    /* Keys leave out the values of secret names. */
    if (json_equal(value_get(a->recipe.params, "env"), value_get(b->recipe.params, "env")) ||
        !value_get(a->recipe.params, "env"))
        notice(NOTICE_WARNING,
               "the variants \"%s\" and \"%s\" have equal settings, so this is an A/A test",
               a->variant, b->variant);
}

static void separate(plan *out, bool portable)
{
    AUTO_FREE twin *twins = NEW(twin, out->case_count);
    for (size_t i = 0; i < out->case_count; i++) {
        const recipe *own = &out->cases[i].recipe;
        twins[i] = (twin){portable ? own->portable_key : own->key,
                          identifier_of_value(out->cases[i].point), i};
    }
    qsort(twins, out->case_count, sizeof *twins, compare_twins);
    AUTO_JSON json_t *first_in_group = json_object();
    bool warned = portable;
    for (size_t i = 0, repeat = 0; i < out->case_count; i++) {
        repeat = i && text_equal(twins[i].key.hex, twins[i - 1].key.hex) ? repeat + 1 : 0;
        bench_case *member = &out->cases[twins[i].index];
        AUTO_FREE char *numbered = text_format("%s %zu", twins[i].key.hex, repeat),
                       *group = text_format("%zu", member->group);
        if (repeat)
            *(portable ? &member->recipe.portable_key : &member->recipe.key) =
                identifier_of_text(numbered);
        else if (json_object_size(first_in_group))
            json_object_clear(first_in_group);
        if (!warned && value_get(first_in_group, group)) {
            warn_of_equal_variants(out, value_get_integer(first_in_group, group), twins[i].index);
            warned = true;
        }
        value_set(first_in_group, group, json_integer((json_int_t)twins[i].index));
    }
}

void groups_separate_twins(plan *out)
{
    separate(out, false);
    separate(out, true);
}
