#include "search/tune.h"

#include "base/clock.h"
#include "base/notice.h"
#include "base/words.h"
#include "run/prepare.h"
#include "search/confirmation.h"
#include "search/effects.h"
#include "search/guided.h"
#include "search/pasteable.h"
#include "search/race.h"

#include <math.h>

enum { MOST_CASES_RACED = 16 };

/* The cases of one search: those that agree in the axes that --over leaves out. */
typedef struct division {
    json_t *axes;
    size_t *cases, count;
    size_t *skipped, skipped_count;
} division;

typedef struct division_list {
    division *items;
    size_t count;
} division_list;

static void division_list_free(division_list *list)
{
    EACH_OF (division, part, list->items, list->count) {
        json_decref(part->axes);
        free(part->cases);
        free(part->skipped);
    }
    free(list->items);
}

static division_list divide(const plan *whole, const json_t *over)
{
    division_list list = {0};
    AUTO_JSON json_t *places = json_object();
    for (size_t i = 0; i < whole->case_count; i++) {
        if (!whole->cases[i].selected)
            continue;
        AUTO_JSON json_t *others = value_copy_map(over ? whole->cases[i].axes : NULL);
        EACH_ITEM (axis, over)
            json_object_del(others, json_string_value(axis));
        AUTO_FREE char *key = value_dump(others, VALUE_SORTED);
        size_t place = value_get(places, key) ? (size_t)value_get_integer(places, key) : list.count;
        if (place >= list.count) {
            value_set(places, key, json_integer((json_int_t)list.count));
            APPEND(list.items, list.count, (division){json_incref(others)});
        }
        division *part = &list.items[place];
        if (whole->cases[i].skip_reason)
            APPEND(part->skipped, part->skipped_count, i);
        else
            APPEND(part->cases, part->count, i);
    }
    return list;
}

bool tune_check(const plan *whole, const json_t *over, failure *why)
{
    EACH_ITEM (axis, over)
        if (!value_has_text(whole->matrix.axis_names, json_string_value(axis)))
            return words_unknown(why, "--over", "axis", json_string_value(axis),
                                 whole->matrix.axis_names);
    CLEANUP(division_list_free) division_list parts = divide(whole, over);
    bool varies = false;
    EACH_OF (const division, part, parts.items, parts.count) {
        goal aim;
        if (!goal_read(&aim, whole, part->cases, part->count, why))
            return false;
        EACH_OF (const limit, rule, aim.limits, part == parts.items ? aim.limit_count : 0)
            if (rule->assumes_bytes)
                notice(NOTICE_WARNING,
                       "%s has no unit, so its limit \"%s\" is read as %.0f; give the metric a "
                       "unit, such as \"MiB\"",
                       rule->metric, rule->text, rule->bound);
        varies |= part->count + part->skipped_count > 1;
    }
    return varies || FAIL(why,
                          "there is nothing to tune: %s only one value; give an axis several, as "
                          "in --set AXIS=a,b",
                          over ? "the axes of --over have" : "every axis has");
}

static bool is_raced(const sitting *in, const division *part)
{
    return in->options.race || part->count <= MOST_CASES_RACED;
}

bool tune_describe(sitting *in, failure *why)
{
    CLEANUP(division_list_free) division_list parts = divide(in->plan, in->options.over);
    EACH_OF (const division, part, parts.items, parts.count)
        EACH_OF (const size_t, index, part->cases, is_raced(in, part) ? part->count : 1)
            if (!case_describe(in, &in->cases[*index], why))
                return false;
    return true;
}

static bool publish_skipped(sitting *in, const division *part, failure *why)
{
    AUTO_FREE player *players = NEW(player, part->skipped_count);
    for (size_t i = 0; i < part->skipped_count; i++) {
        players[i] = player_of(&in->cases[part->skipped[i]]);
        players[i].state->finished = true;
        if (!case_describe(in, players[i].state, why))
            return false;
    }
    return sitting_publish(in, players, part->skipped_count, why);
}

/* A race that release 1.0 began goes on as one, whatever its size. */
static bool choose_method(tuning *search, const division *part, failure *why)
{
    const json_t *earlier = search->earlier;
    bool inherited = earlier && (!value_get(earlier, "method") || value_get(earlier, "inherited"));
    search->raced = is_raced(search->in, part);
    if ((search->raced || inherited) && !race_enter(search, why))
        return false;
    EACH_OF (const player, who, search->members, inherited ? search->count : 0)
        if (who->take->runs.count) {
            search->raced = true;
            value_set(search->finding, "inherited", json_true());
        }
    return true;
}

static bool search_and_confirm(tuning *search, const division *part, failure *why)
{
    sitting *in = search->in;
    if (!choose_method(search, part, why))
        return false;
    bool going = search->raced ? publish_skipped(in, part, why) && race_run(search, why)
                               : guided_run(search, why);
    case_state *winner = NULL;
    if (going && search->ranked_count)
        going = confirmation_run(search, &winner, why);
    if (winner) {
        value_set(search->finding, "case", json_integer((json_int_t)winner->index));
        value_set(search->finding, "command", pasteable_command(in, winner));
        value_set(search->finding, "effects", effects_around(search, winner));
    }
    value_set(search->finding, "ended", json_boolean(going));
    size_t looked_at = 0;
    AUTO_FREE player *players = NEW(player, search->count);
    EACH_OF (const player, who, search->members, search->count)
        if (search->raced || who->take->runs.count)
            players[looked_at++] = *who;
    return sitting_publish(in, players, looked_at, why) && tuning_publish(search, why) && going;
}

/* The newest finding in this place, also where a setting such as max_rounds has changed since. */
static json_t *earlier_finding(const sitting *in, const json_t *axes)
{
    identifier slot = identifier_of_value(axes);
    AUTO_JSON json_t *row = json_incref(value_get(in->known_findings, slot.hex));
    if (!row) {
        AUTO_JSON json_t *all = store_sittings(in->db), *together = sittings_together(all, in->row);
        json_object_del(together, value_get_text(in->row, "id"));
        AUTO_JSON json_t *findings = store_newest_findings(in->db, together);
        row = json_incref(value_get(findings, slot.hex));
    }
    bool given_up = in->options.fresh && value_get_integer(row, "stamp") < in->options.as_of;
    return given_up ? NULL : json_incref(value_get(row, "finding"));
}

/* `*budget_s` is this search's share, and comes back as what it has spent. */
static bool tune_one(sitting *in, const division *part, double *budget_s, failure *why)
{
    AUTO_JSON json_t *earlier = earlier_finding(in, part->axes), *all_axes = json_array();
    AUTO_JSON json_t *finding =
        json_pack("{s:O, s:O, s:I, s:o, s:o}", "axes", part->axes, "over",
                  in->options.over ? in->options.over : in->plan->matrix.axis_names, "cases",
                  (json_int_t)part->count, "limits", value_share(in->plan->settings.compare.limits),
                  "aims", value_share(in->plan->settings.compare.aims));
    AUTO_FREE player *members = NEW(player, part->count), *ranked = NEW(player, part->count);
    for (size_t i = 0; i < part->count; i++) {
        members[i] = player_of(&in->cases[part->cases[i]]);
        value_push(all_axes, value_share(members[i].state->planned->axes));
    }
    tuning search = {in,
                     .members = members,
                     part->count,
                     case_space_of(all_axes),
                     .ranked = ranked,
                     .earlier = earlier,
                     finding,
                     *budget_s,
                     .charged_at_s = clock_steady()};
    value_set(finding, "varied", value_share(search.grid.names));
    bool going = goal_read(&search.aim, in->plan, part->cases, part->count, why) &&
                 search_and_confirm(&search, part, why);
    *budget_s = search.spent_s;

    steering_free(&search.guide);
    case_space_free(&search.grid);
    return going;
}

bool tune_run(sitting *in, failure *why)
{
    CLEANUP(division_list_free) division_list parts = divide(in->plan, in->options.over);
    double whole_s = in->plan->settings.measure.budget_s, left_s = whole_s;
    if (in->options.race)
        value_set(value_get(in->row, "settings"), "race", json_true());
    if (!sitting_publish_plan(in, why))
        return false;
    for (size_t i = 0; i < parts.count; i++) {
        /* A share of 0 would mean no limit. */
        double share_s = whole_s ? fmax(1e-6, left_s / (double)(parts.count - i)) : 0;
        if (!tune_one(in, &parts.items[i], &share_s, why))
            return false;
        left_s -= share_s;
    }
    return true;
}
