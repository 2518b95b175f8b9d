#include "compare/sides.h"

#include "base/files.h"
#include "base/words.h"

static const char *const side_words[] = {"baseline", "value to compare"};

static bool choose_typed(sides *out, int side, const json_t *values, const char *column,
                         const char *typed, failure *why)
{
    json_t *matches = out->values[side] = json_array();
    EACH_ITEM (item, values) {
        const char *value = json_string_value(item);
        bool near =
            text_equal(column, "sitting")
                ? text_starts(value, typed)
                : text_equal(column, "file") && text_equal(path_name(value), path_name(typed));
        if (value_has_text(values, typed) ? text_equal(value, typed) : near)
            value_push(matches, value_share(item));
    }
    if (json_array_size(matches) == 1)
        return true;
    AUTO_FREE char *hint = words_suggest(typed, values);
    return FAIL(why, "no data, or not only one, has %s = \"%s\" as the %s%s", column, typed,
                side_words[side], hint);
}

/* In order of appearance, but with a configuration's baseline first. */
static json_t *distinct_values(const observations *list, const char *column)
{
    AUTO_JSON json_t *seen = json_object();
    for (int baselines = 1; baselines >= 0; baselines--)
        for (size_t i = 0; i < list->count; i++) {
            const json_t *definition = value_get(list->items[i].take, "definition");
            AUTO_FREE char *value = observation_value(&list->items[i], column);
            if (value && (!baselines || (value_get_flag(definition, "baseline") &&
                                         text_equal(value_get_text(definition, "axis"), column))))
                value_set(seen, value, NULL);
        }
    return value_keys(seen);
}

static bool refuse_column(const observations *list, const char *column, failure *why)
{
    AUTO_JSON json_t *names = json_object();
    for (size_t i = 0; i < list->count; i++) {
        json_object_update(names, list->items[i].columns);
        json_object_update(names, list->items[i].labels);
    }
    AUTO_JSON json_t *known = value_keys(names);
    return list->count ? words_unknown(why, "--by", "column", column, known)
                       : FAIL(why, "there are no results to compare");
}

bool sides_of_column(sides *out, const observations *list, const char *column,
                     const char *const typed[SIDES], failure *why)
{
    AUTO_JSON json_t *values = distinct_values(list, column), *others = json_array();
    if (!json_array_size(values))
        return refuse_column(list, column, why);
    for (int side = 0; side < SIDES; side++)
        if (typed[side] && !choose_typed(out, side, values, column, typed[side], why))
            return false;
    EACH_ITEM (value, values)
        if (!value_has_text(out->values[BASELINE], json_string_value(value)) &&
            !value_has_text(out->values[VARIANT], json_string_value(value)))
            value_push(others, value_share(value));
    size_t open = !typed[BASELINE] + !typed[VARIANT], count = json_array_size(others);
    AUTO_FREE char *listed = words_join(values, ", ");
    if (count < open)
        return FAIL(why, "all results have %s = %s, so there is nothing to compare", column,
                    listed);
    /* Of sittings the newest are meant; of anything else, more than two need choosing. */
    if (open && count > open && !text_equal(column, "sitting"))
        return FAIL(why, "%s has the values %s; choose two with -b and -c", column, listed);
    for (int side = VARIANT; side >= BASELINE; side--) {
        if (!typed[side])
            out->values[side] = json_pack("[O]", json_array_get(others, --count));
        out->names[side] = text_copy(value_text_at(out->values[side], 0));
    }
    return !json_equal(out->values[BASELINE], out->values[VARIANT]) ||
           FAIL(why, "-b and -c name the same %s", column);
}

/* The names of the campaigns in which a side is now a baseline, or is now compared with one. */
static json_t *campaigns_with(const observations *list, const json_t *revisions, bool as_baseline)
{
    json_t *names = json_array();
    EACH_OF (const observation, one, list->items, list->count) {
        const json_t *definition = value_get(one->take, "definition");
        if (value_get_flag(one->take, "current") && value_get_text(definition, "axis") &&
            value_get_flag(definition, "baseline") == as_baseline && one->run.revision &&
            value_has_text(revisions, one->run.revision))
            value_push_once(names, value_share(value_get(definition, "name")));
    }
    return names;
}

static bool is_baseline_of_other(const sides *chosen, const observations *list, int side)
{
    AUTO_JSON json_t *leads = campaigns_with(list, chosen->values[side], true),
                     *follows = campaigns_with(list, chosen->values[!side], false);
    EACH_ITEM (name, leads)
        if (value_has_text(follows, json_string_value(name)))
            return true;
    return false;
}

void sides_follow_campaign(sides *chosen, const observations *list)
{
    if (chosen->in_order)
        return;
    if (is_baseline_of_other(chosen, list, BASELINE))
        chosen->backwards = false;
    else if (is_baseline_of_other(chosen, list, VARIANT))
        *chosen = (sides){.values = {chosen->values[VARIANT], chosen->values[BASELINE]},
                          .names = {chosen->names[VARIANT], chosen->names[BASELINE]},
                          .guessed = chosen->guessed};
}

void sides_free(sides *chosen)
{
    for (int side = 0; side < SIDES; side++) {
        json_decref(chosen->values[side]);
        free(chosen->names[side]);
    }
    *chosen = (sides){0};
}
