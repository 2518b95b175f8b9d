#include "report/groups.h"

#include "base/words.h"
#include "report/cases.h"
#include "report/comparisons.h"
#include "report/gating.h"
#include "system/fingerprint.h"

#include <math.h>

static void add_member(judged_groups *groups, json_t *places, const json_t *definition,
                       size_t position)
{
    AUTO_FREE char *name = value_show(value_get(definition, "group"));
    size_t place =
        value_get(places, name) ? (size_t)value_get_integer(places, name) : groups->count;
    if (value_get_flag(definition, "baseline"))
        value_set(places, name, json_integer((json_int_t)place));
    if (place >= groups->count)
        APPEND(groups->items, groups->count, (judged_group){0});
    APPEND(groups->items[place].members, groups->items[place].count, position);
}

/* A case without a baseline is a group of its own. */
static judged_groups find_groups(const campaign *loaded)
{
    judged_groups groups = {0};
    AUTO_JSON json_t *places = json_object();
    for (int baselines = 1; baselines >= 0; baselines--)
        for (size_t i = 0; i < loaded->count; i++)
            if (!loaded->cases[i].hidden &&
                value_get_flag(loaded->cases[i].definition, "baseline") == baselines)
                add_member(&groups, places, loaded->cases[i].definition, i);
    return groups;
}

judged_groups groups_judge(const section *part, double gate_margin)
{
    judged_groups groups = find_groups(part->loaded);
    groups.rules = group_rules_read(part->loaded->settings, gate_margin);
    EACH_OF (judged_group, group, groups.items, groups.count) {
        size_t baseline = group->members[0];
        const json_t *definition = part->loaded->cases[baseline].definition;
        EACH_OF (const size_t, variant, group->members + 1, group->count - 1)
            pairing_add(&group->pairs, part->reported_as[baseline], &part->figures[baseline],
                        part->reported_as[*variant], &part->figures[*variant],
                        value_get_text(definition, "metric"), value_get(definition, "labels"));
        groups.rules.gate_rows += pairing_count_deciding(&group->pairs);
    }
    EACH_OF (judged_group, group, groups.items, groups.count)
        judge_group(&group->pairs, &groups.rules);
    return groups;
}

static gate_side side_of(const section *part, size_t position)
{
    const stored_case *stored = &part->loaded->cases[position];
    const run *cause;
    return (gate_side){campaign_status(stored, &cause), stored->outcome.finished, &stored->runs,
                       &part->figures[position]};
}

static char *title_of(const section *part, size_t position)
{
    const json_t *axes = value_get(part->loaded->cases[position].definition, "axes");
    return json_object_size(axes) ? value_show_pairs(axes) : text_copy(part->loaded->name);
}

/* An override, or a flag that a later one replaces, can make two variants one. */
static void note_equal_commands(const section *part, size_t baseline, size_t variant)
{
    const outcome *a = &part->loaded->cases[baseline].outcome,
                  *b = &part->loaded->cases[variant].outcome;
    AUTO_JSON json_t *differing = json_object();
    value_note_differences(differing, a->params, b->params);
    bool equal = a->command && json_object_size(differing) && value_equal(a->command, b->command) &&
                 value_equal(a->fingerprint, b->fingerprint);
    for (const char *const *key = (const char *[]){"env", "cwd", "wrap", "before", NULL}; *key;
         key++)
        equal &= !json_object_get(differing, *key);
    AUTO_JSON json_t *names = value_keys(differing);
    AUTO_FREE char *listed = words_join(names, ", ");
    if (equal)
        results_note(part->results,
                     "the variants \"%s\" and \"%s\" have equal commands although they differ in "
                     "%s, so for the engine this is an A/A test",
                     value_get_text(part->loaded->cases[baseline].definition, "variant"),
                     value_get_text(part->loaded->cases[variant].definition, "variant"), listed);
}

static void report_variant(const section *part, const judged_group *group, size_t variant,
                           bool gated)
{
    size_t baseline = group->members[0];
    const json_t *definition = part->loaded->cases[baseline].definition,
                 *labels = value_get(definition, "labels");
    const char *metric = value_get_text(definition, "metric");
    const series_set *of_baseline = &part->figures[baseline], *of_variant = &part->figures[variant];
    gate_side a = side_of(part, baseline), b = side_of(part, variant);
    bool compared = false;
    EACH_COMPARISON (pair, group->pairs)
        compared |= pair->variant == part->reported_as[variant];
    if (of_variant->count && gate_lacks_a_series(of_baseline, of_variant, metric, labels))
        results_note(part->results,
                     "a variant lacks a series that its baseline has, so that one is not compared");
    else if (a.status == BFW_OK && !series_has_metric(of_baseline, metric))
        results_note(part->results,
                     "the stored runs have no figure of %s to compare; --fresh measures again",
                     metric);
    else if (!compared && a.status == BFW_OK && b.status == BFW_OK)
        results_note(part->results, "a variant shares no round with its baseline's newest "
                                    "results; running the configuration gives it some");
    note_equal_commands(part, baseline, variant);
    AUTO_FREE char *title = title_of(part, variant);
    if (!gated)
        return;
    gating_note_reversed_refs(part->results, part->loaded->cases[baseline].outcome.params,
                              part->loaded->cases[variant].outcome.params);
    gating_add_finding(part->results, gate_check_sides(&a, &b, metric, labels, compared), title);
}

static void report_group(const section *part, const judged_group *group, const group_rules *rules)
{
    bool gated = !isnan(rules->gate_margin);
    EACH_OF (const size_t, variant, group->members + 1, group->count - 1)
        report_variant(part, group, *variant, gated);
    EACH_COMPARISON (pair, group->pairs) {
        comparisons_add(part->results, pair, rules);
        gating_add_comparison(part->results, pair);
    }
    if (gated && group->count == 1) {
        gate_side only = side_of(part, group->members[0]);
        AUTO_FREE char *title = title_of(part, group->members[0]);
        const json_t *definition = part->loaded->cases[group->members[0]].definition;
        gate_finding found = gate_check_alone(&only);
        if (value_get(definition, "variant") && !value_get_flag(definition, "baseline") &&
            only.status == BFW_OK)
            found = (gate_finding){GATE_INCONCLUSIVE, "has no baseline in its group"};
        gating_add_finding(part->results, found, title);
    }
}

static void note_changed(const section *part, const char *what, bool gated)
{
    results_note(part->results,
                 "%s changed between these cases, so some rows are of an older version of it; "
                 "running the whole configuration measures those again",
                 what);
    if (gated)
        gating_add_finding(part->results,
                           (gate_finding){GATE_INCONCLUSIVE, "changed between these cases"}, what);
}

/* Names one part of a fingerprint, for all cases that are alike in how they start their engine. */
static identifier print_of(const stored_case *stored, const char *name, const json_t *value)
{
    const outcome *own = &stored->outcome;
    const json_t *build = value_get(own->params, "build");
    AUTO_JSON json_t *parts = json_pack(
        "[ooso]", value_share(value_get(stored->definition, "variant")),
        value_share(build ? build : json_array_get(own->command, 0)), name, value_share(value));
    return identifier_of_value(parts);
}

/* What this case's fingerprint held at another time, and no longer does. */
static void add_other_prints(json_t *prints, store *db, const stored_case *stored)
{
    AUTO_JSON json_t *now = store_take(db, campaign_take(stored)),
                     *takes =
                         store_takes_of_case(db, value_get_text(now, "portable_key"), "run", NULL);
    EACH_ITEM (take, takes) {
        if (!value_equal(value_get(take, "key"), value_get(now, "key")) ||
            !value_equal(value_get(take, "machine"), value_get(now, "machine")))
            continue;
        EACH_MEMBER (name, value, value_get(take, "fingerprint"))
            if (!value_equal(value, value_get(value_get(now, "fingerprint"), name)))
                value_set(prints, print_of(stored, name, value).hex, json_true());
    }
}

/* A cluster's nodes accept each other's libraries, and whatever each of them builds. */
static bool is_of_all_nodes(const stored_case *stored, const char *name)
{
    AUTO_JSON json_t *shared = json_pack("[sss]", "build", "model", "inputs"),
                     *of_engine = json_pack("[sss]", "program", "scripts", PART_NAMED);
    return value_has_text(shared, name) ||
           (!value_get(stored->outcome.params, "build") && value_has_text(of_engine, name));
}

/* Scripts, models and builds may differ along an axis, so only their past shows a change. */
static void check_one_version(const section *part, bool gated)
{
    const campaign *loaded = part->loaded;
    bool one_machine = json_object_size(value_get(loaded->settings, "hosts")) <= 1;
    AUTO_JSON json_t *replaced = json_object();
    EACH_OF (const stored_case, stored, loaded->cases, loaded->count)
        if (loaded->db && stored->runs.count)
            add_other_prints(replaced, loaded->db, stored);
    EACH_OF (const stored_case, stored, loaded->cases,
             json_object_size(replaced) ? loaded->count : 0)
        EACH_MEMBER (name, value, stored->outcome.fingerprint) {
            AUTO_FREE char *what = text_format("the fingerprint (%s)", name);
            if (!stored->hidden && stored->runs.count &&
                (one_machine || is_of_all_nodes(stored, name)) &&
                value_get(replaced, print_of(stored, name, value).hex))
                note_changed(part, what, gated);
        }
}

/* After --only, or between shards, some cases may still stand on a program that has since changed.
 */
static void check_one_engine(const section *part, bool gated)
{
    AUTO_JSON json_t *prints = json_object();
    EACH_OF (const stored_case, stored, part->loaded->cases, part->loaded->count) {
        const outcome *own = &stored->outcome;
        const char *program = value_text_at(own->command, 0),
                   *print = value_get_text(own->fingerprint, "program");
        if (stored->hidden || !stored->runs.count || !program || !print ||
            value_get(own->params, "build"))
            continue;
        AUTO_JSON json_t *place = json_pack(
            "[ssoo]", program, own->machine.hex, value_share(value_get(own->params, "cwd")),
            value_share(value_get(value_get(own->params, "env"), "PATH")));
        identifier key = identifier_of_value(place);
        if (!text_equal(text_or(value_get_text(prints, key.hex), print), print)) {
            note_changed(part, program, gated);
            return;
        }
        value_set_text(prints, key.hex, print);
    }
    /* A run has checked all that it shows. */
    if (!value_get_flag(part->loaded->settings, "just_checked"))
        check_one_version(part, gated);
}

void groups_report(const section *part, const judged_groups *groups)
{
    size_t first = part->results->pair_count, compared = 0;
    AUTO_JSON json_t *wanted = json_array();
    EACH_OF (const judged_group, group, groups->items, groups->count) {
        report_group(part, group, &groups->rules);
        compared += group->pairs.count > 0;
        if (group->pairs.count && !isnan(groups->rules.gate_margin))
            value_push_once(wanted,
                            value_share(value_get(part->loaded->cases[group->members[0]].definition,
                                                  "labels")));
    }
    EACH_ITEM (labels, wanted)
        gating_check_labels(part->results, labels, first);
    check_one_engine(part, !isnan(groups->rules.gate_margin));
    if (compared > 1)
        results_note(part->results,
                     "each variant is compared with its own baseline only; other rows come from "
                     "other rounds, and are not compared");
}

void groups_free(judged_groups *groups)
{
    EACH_OF (judged_group, group, groups->items, groups->count) {
        free(group->members);
        comparison_list_free(&group->pairs);
    }
    free(groups->items);
}
