#include "report/report.h"

#include "base/status.h"
#include "base/words.h"
#include "plan/settings.h"
#include "report/bisection_report.h"
#include "report/conclusion.h"
#include "report/notes.h"
#include "report/race_report.h"
#include "report/results.h"
#include "report/tables.h"

#include <math.h>

/* One campaign while it is being reported. */
typedef struct section {
    json_t *results;
    const campaign *in;
    series_set *figures;
    size_t *reported_as;
    double gate_margin;
} section;

static const json_t *reported_case(const section *part, size_t position)
{
    return json_array_get(results_list(part->results, "cases"), part->reported_as[position]);
}

/* [baseline, variant...] as positions, for each group that has a baseline. */
static json_t *compared_groups(const campaign *in)
{
    json_t *groups = json_object();
    for (int baselines = 1; baselines >= 0; baselines--)
        for (size_t i = 0; i < in->count; i++) {
            const json_t *definition = in->entries[i].definition;
            AUTO_FREE char *group = value_show(value_get(definition, "group"));
            if (!in->entries[i].hidden && value_get_flag(definition, "baseline") == baselines &&
                (baselines || value_get(groups, group)))
                value_push(value_list_at(groups, group), json_integer((json_int_t)i));
        }
    return groups;
}

static bool lacks_a_series(const section *part, size_t baseline, size_t variant)
{
    const json_t *definition = part->in->entries[baseline].definition;
    const char *metric = value_get_text(definition, "metric");
    const series_set *all = &part->figures[baseline];
    for (size_t i = 0; i < all->count; i++)
        if (series_metric(&all->items[i], metric) &&
            series_decides(all, &all->items[i], value_get(definition, "labels")) &&
            !series_metric(series_find(&part->figures[variant], all->items[i].labels), metric))
            return true;
    return false;
}

/* A variant that cannot do what its baseline did is a regression, however fast the rest is. */
static void gate_on_status(const section *part, size_t baseline, size_t variant, bool compared)
{
    const json_t *a = reported_case(part, baseline), *b = reported_case(part, variant);
    int status_a = status_from_name(value_get_text(a, "status")),
        status_b = status_from_name(value_get_text(b, "status"));
    bool fails_now = value_get_integer(b, "failed_runs") && !value_get_integer(a, "failed_runs");
    if (status_a == BFW_OK && status_b != BFW_PENDING &&
        (status_b != BFW_OK || fails_now || lacks_a_series(part, baseline, variant))) {
        AUTO_FREE char *title = value_show_pairs(value_get(b, "axes"));
        results_raise_gate(part->results, GATE_FAIL);
        results_note(part->results,
                     "the gate fails because %s did not run as well as its baseline did", title);
    } else if (!compared && status_a != BFW_SKIPPED && status_a != BFW_OOM) {
        results_raise_gate(part->results, GATE_INCONCLUSIVE);
    } else if (!compared && status_b == BFW_OK) {
        AUTO_FREE char *title = value_show_pairs(value_get(b, "axes"));
        results_note(part->results, "the gate leaves %s unchecked, since its baseline did not run",
                     title);
    }
}

static void pair_group(const section *part, const json_t *members, comparison_list *pairs)
{
    size_t baseline = json_integer_value(json_array_get(members, 0));
    const json_t *definition = part->in->entries[baseline].definition,
                 *deciding = value_get(definition, "labels");
    for (size_t i = 1; i < json_array_size(members); i++) {
        size_t variant = json_integer_value(json_array_get(members, i)), before = pairs->count;
        pairing_add(pairs, part->reported_as[baseline], &part->figures[baseline],
                    part->reported_as[variant], &part->figures[variant],
                    value_get_text(definition, "metric"), deciding);
        if (part->figures[variant].count && lacks_a_series(part, baseline, variant))
            results_note(
                part->results,
                "a variant lacks a series that its baseline has, so that one is not compared");
        else if (pairs->count == before && part->figures[baseline].count &&
                 part->figures[variant].count)
            results_note(part->results, "a variant shares no round with its baseline's newest "
                                        "results; running the configuration gives it some");
        if (!isnan(part->gate_margin))
            gate_on_status(part, baseline, variant, pairs->count > before);
    }
}

static void check_labels(json_t *results, const entry *member, const series_set *figures)
{
    const json_t *deciding = value_get(member->definition, "labels");
    bool found = !figures->count || (value_get(member->definition, "variant") &&
                                     !value_get_flag(member->definition, "baseline"));
    for (size_t i = 0; i < figures->count; i++)
        found |= series_matches(figures->items[i].labels, deciding);
    AUTO_FREE char *wanted = value_show_pairs(deciding);
    if (!found)
        results_note(results, "no series has the labels %s of compare.labels, so all series decide",
                     wanted);
}

static void add_comparisons(const section *part)
{
    AUTO_JSON json_t *groups = compared_groups(part->in);
    size_t group_count = 0, deciding = 0;
    AUTO_FREE comparison_list *pairs = NEW(comparison_list, json_object_size(groups));
    EACH_MEMBER (group, members, groups) {
        pair_group(part, members, &pairs[group_count]);
        deciding += pairing_count_deciding(&pairs[group_count++]);
    }
    const json_t *rules = part->in->settings;
    double alpha = value_get_number(rules, "alpha", DEFAULT_ALPHA);
    bool gated = !isnan(part->gate_margin);
    for (size_t g = 0; g < group_count; g++) {
        for (comparison *pair = pairs[g].items; pair && pair < pairs[g].items + pairs[g].count;
             pair++) {
            pairing_judge(
                pair, alpha / (double)(gated && pair->deciding ? deciding : pairs[g].count),
                gated ? part->gate_margin : value_get_number(rules, "margin", DEFAULT_MARGIN));
            pair->gated = gated;
            results_add_comparison(part->results, pair, rules);
            if (gated && pair->deciding)
                results_raise_gate(part->results, stats_gate(pair->speedup, part->gate_margin));
        }
        comparison_list_free(&pairs[g]);
    }
}

static void note_hidden_machines(json_t *results, const campaign *in)
{
    AUTO_JSON json_t *hidden = value_copy_map(value_get(in->settings, "hosts"));
    for (size_t i = 0; i < in->count; i++)
        json_object_del(hidden, text_or(value_get_text(in->entries[i].state, "machine"), ""));
    EACH_MEMBER (machine, host,
                 json_object_size(value_get(in->settings, "hosts")) > 1 ? hidden : NULL)
        results_note(results,
                     "%s also worked on %s, but each case shows only its newest results; `bfw "
                     "compare --by host` compares machines",
                     json_string_value(host), in->name);
}

static void add_campaign(json_t *results, const campaign *in, double gate_margin, bool with_hosts)
{
    size_t first_case = json_array_size(results_list(results, "cases"));
    size_t first_comparison = json_array_size(results_list(results, "comparisons"));
    AUTO_FREE series_set *figures = NEW(series_set, in->count);
    AUTO_FREE size_t *reported_as = NEW(size_t, in->count);
    for (size_t i = 0; i < in->count; i++) {
        figures[i] = series_collect(&in->entries[i].runs, NULL);
        reported_as[i] = in->entries[i].hidden
                             ? SIZE_MAX
                             : results_add_case(results, in, &in->entries[i], &figures[i]);
    }
    for (size_t i = 0; i < in->count; i++)
        if (!in->entries[i].hidden)
            check_labels(results, &in->entries[i], &figures[i]);
    bool bisected = text_equal(in->kind, "bisect");
    if (text_equal(in->kind, "run")) {
        add_comparisons(&(section){results, in, figures, reported_as, gate_margin});
        conclusion_add(results, first_comparison);
        if (value_get(in->settings, "precision"))
            notes_check_precision(results, first_case, first_comparison,
                                  value_get_number(in->settings, "precision", 0));
    }
    if (text_equal(in->kind, "run") &&
        json_array_size(results_list(results, "comparisons")) == first_comparison)
        conclusion_add_sweep(results, first_case);
    finding_context where = {results, in, figures, reported_as};
    EACH_ITEM (finding, in->findings)
        (text_equal(in->kind, "tune") ? race_report_add : bisection_report_add)(&where, finding);
    note_hidden_machines(results, in);
    if (!bisected)
        tables_add_figures(results, first_case,
                           value_get(value_get(in->settings, "tool"), "titles"), with_hosts);
    tables_add_problems(results, first_case,
                        (const char *[]){"skipped", "oom", "timeout", "failed", "invalid",
                                         bisected ? NULL : "pending", NULL});
    for (size_t i = 0; i < in->count; i++)
        series_set_free(&figures[i]);
}

json_t *report_make(const campaign_list *list, double gate_margin)
{
    AUTO_JSON json_t *names = json_array();
    for (size_t i = 0; i < list->count; i++)
        value_push_once(names, value_text(list->items[i].name));
    AUTO_FREE char *title = words_join(names, ", ");
    json_t *results = results_new("report", title);
    AUTO_JSON json_t *machines = json_object();
    for (size_t i = 0; i < list->count; i++)
        json_object_update(machines, value_get(list->items[i].settings, "hosts"));
    for (size_t i = 0; i < list->count; i++)
        add_campaign(results, &list->items[i], gate_margin, json_object_size(machines) > 1);
    if (!isnan(gate_margin))
        conclusion_add_gate(results, gate_margin);
    if (json_array_size(results_list(results, "machines")) > 1)
        results_note(results,
                     "these results come from %zu machines; each case was measured on one, and "
                     "none are pooled",
                     json_array_size(results_list(results, "machines")));
    notes_add(results);
    return results;
}
