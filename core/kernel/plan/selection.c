#include "plan/selection.h"

#include "base/words.h"

json_t *selection_parse(const json_t *words, failure *why)
{
    AUTO_JSON json_t *only = json_object();
    EACH_ITEM (word, words) {
        const char *text = json_string_value(word), *equals = strchr(text, '=');
        if (!equals || equals == text) {
            failure_set(why, "--only %s: write AXIS=VALUE", text);
            return NULL;
        }
        AUTO_FREE char *axis = text_slice(text, equals - text);
        value_push(value_list_at(only, axis), value_text(equals + 1));
    }
    return json_incref(only);
}

static bool check_value(const char *axis, const char *typed, const json_t *values, failure *why)
{
    if (value_get(values, typed))
        return true;
    AUTO_JSON json_t *parts = words_split(typed, ","), *known = value_keys(values);
    AUTO_FREE char *place = text_format("--only %s", axis);
    EACH_ITEM (part, parts)
        if (!value_get(values, json_string_value(part)))
            return words_unknown(why, place, "value", json_string_value(part), known);
    return json_array_size(parts) || words_unknown(why, place, "value", typed, known);
}

bool selection_check(const json_t *only, const json_t *all_axes, failure *why)
{
    AUTO_JSON json_t *values = json_object();
    bool any = !json_object_size(only);
    EACH_ITEM (axes, any ? NULL : all_axes) {
        any |= selection_matches(only, axes, NULL);
        EACH_MEMBER (axis, value, axes) {
            AUTO_FREE char *shown = value_show(value);
            value_set(value_map_at(values, axis), shown, json_true());
        }
    }
    EACH_MEMBER (axis, wanted, only) {
        AUTO_JSON json_t *known = value_keys(values);
        if (!value_get(values, axis))
            return words_unknown(why, "--only", "axis", axis, known);
        EACH_ITEM (typed, wanted)
            if (!check_value(axis, json_string_value(typed), value_get(values, axis), why))
                return false;
    }
    return any || FAIL(why, "--only: no case has all of these values");
}

bool selection_matches(const json_t *only, const json_t *axes, const char *spared)
{
    EACH_MEMBER (axis, wanted, only) {
        AUTO_FREE char *shown = value_show(value_get(axes, axis));
        bool found = value_has_text(wanted, shown);
        EACH_ITEM (typed, wanted) {
            AUTO_JSON json_t *parts = words_split(json_string_value(typed), ",");
            found |= value_has_text(parts, shown);
        }
        if (!text_equal(axis, spared) && !(found && value_get(axes, axis)))
            return false;
    }
    return true;
}

bool selection_narrow(plan *whole, const json_t *only, failure *why)
{
    AUTO_JSON json_t *all_axes = json_array();
    for (size_t i = 0; i < whole->case_count; i++) {
        bench_case *member = &whole->cases[i];
        value_push(all_axes, value_share(member->axes));
        member->selected = selection_matches(
            only, member->axes, member->baseline ? whole->settings.compare.axis : NULL);
    }
    return selection_check(only, all_axes, why);
}

typedef struct share {
    size_t group, weight;
    identifier key;
} share;

static int heaviest_first(const void *left, const void *right)
{
    const share *a = left, *b = right;
    return a->weight != b->weight ? (a->weight < b->weight) - (a->weight > b->weight)
                                  : strcmp(a->key.hex, b->key.hex);
}

bool selection_shard(plan *whole, const char *shard, failure *why)
{
    AUTO_JSON json_t *parts = words_split(shard, "/");
    int64_t part, count;
    if (json_array_size(parts) != 2 || !text_to_integer(value_text_at(parts, 0), &part) ||
        !text_to_integer(value_text_at(parts, 1), &count) || part < 1 || part > count)
        return FAIL(why, "--shard %s: write I/N, with I from 1 to N", shard);
    AUTO_FREE share *shares = NEW(share, whole->group_count);
    for (size_t g = 0; g < whole->group_count; g++) {
        shares[g].group = g;
        for (size_t i = 0; i < whole->groups[g].count; i++) {
            const bench_case *member = &whole->cases[whole->groups[g].members[i]];
            shares[g].weight += member->selected && !member->skipped_anywhere;
            if (strcmp(member->recipe.portable_key.hex, shares[g].key.hex) > 0)
                shares[g].key = member->recipe.portable_key;
        }
    }
    qsort(shares, whole->group_count, sizeof *shares, heaviest_first);
    /* Dealt back and forth, so that no shard always gets the heaviest of a turn. */
    for (size_t rank = 0; rank < whole->group_count; rank++) {
        size_t seat = rank % count, dealt_to = rank / count % 2 ? count - seat : seat + 1;
        const case_group *group = &whole->groups[shares[rank].group];
        whole->groups_elsewhere +=
            dealt_to != (size_t)part && group->compared && shares[rank].weight;
        for (size_t i = 0; i < group->count && dealt_to != (size_t)part; i++)
            whole->cases[group->members[i]].selected = false;
    }
    return true;
}
