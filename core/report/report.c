#include "report/report.h"

#include "base/words.h"
#include "report/bisection_report.h"
#include "report/cases.h"
#include "report/conclusion.h"
#include "report/gating.h"
#include "report/groups.h"
#include "report/heading.h"
#include "report/notes.h"
#include "report/tables.h"
#include "report/tune_report.h"

#include <math.h>

static void check_labels(result_set *results, const stored_case *stored, const series_set *figures)
{
    const json_t *deciding = value_get(stored->definition, "labels");
    bool found = !figures->count || (value_get(stored->definition, "variant") &&
                                     !value_get_flag(stored->definition, "baseline"));
    for (size_t i = 0; i < figures->count; i++)
        found |= series_matches(figures->items[i].labels, deciding);
    AUTO_FREE char *wanted = value_show_pairs(deciding);
    if (!found)
        results_note(results, "no series has the labels %s of compare.labels, so all series decide",
                     wanted);
}

/* One value of a list may be mistyped, while the others decide. */
static void check_listed_labels(const section *part)
{
    AUTO_JSON json_t *seen = json_array();
    const json_t *deciding = NULL;
    for (size_t i = 0; i < part->loaded->count; i++)
        EACH_OF (const series, one, part->figures[i].items, part->figures[i].count) {
            const json_t *wanted = value_get(part->loaded->cases[i].definition, "labels");
            deciding = series_matches(one->labels, wanted) ? wanted : deciding;
            value_push(seen, value_share(one->labels));
        }
    AUTO_FREE char *unseen = gate_unseen_label(deciding, seen);
    if (unseen)
        results_note(part->results,
                     "no series has the labels %s of compare.labels, so the search went without "
                     "them",
                     unseen);
}

static void note_hidden_machines(result_set *results, const campaign *loaded)
{
    AUTO_JSON json_t *hidden = value_copy_map(value_get(loaded->settings, "hosts"));
    for (size_t i = 0; i < loaded->count; i++)
        json_object_del(hidden, loaded->cases[i].outcome.machine.hex);
    EACH_MEMBER (machine, host,
                 json_object_size(value_get(loaded->settings, "hosts")) > 1 ? hidden : NULL)
        results_note(results,
                     "%s also worked on %s, but each case shows only its newest results; `bfw "
                     "compare --by host` compares machines",
                     json_string_value(host), loaded->name);
}

/* A store may keep the results of former hosts, but a gate is asked about each named input. */
static void note_other_hosts(result_set *results, const campaign *loaded, bool gated)
{
    AUTO_FREE char *hosts = words_join(value_get(loaded->settings, "other_hosts"), ", ");
    if (!*hosts)
        return;
    results_note(results,
                 "with -c only the newest machine counts, which leaves out what %s measured; "
                 "without it, each machine does",
                 hosts);
    if (gated && value_get_flag(loaded->settings, "of_inputs"))
        gating_add_finding(results, (gate_finding){GATE_INCONCLUSIVE, "is left out"},
                           "a machine of these inputs");
}

static void add_cases(const section *part)
{
    for (size_t i = 0; i < part->loaded->count; i++)
        if (!part->loaded->cases[i].hidden) {
            cases_add(part->results, part->loaded, &part->loaded->cases[i], &part->figures[i]);
            check_labels(part->results, &part->loaded->cases[i], &part->figures[i]);
        }
}

static void add_sweep(const section *part, size_t first_case, double gate_margin)
{
    result_set *results = part->results;
    size_t first_pair = results->pair_count;
    CLEANUP(groups_free) judged_groups groups = groups_judge(part, gate_margin);
    add_cases(part);
    groups_report(part, &groups);
    if (results->pair_count > first_pair)
        conclusion_add(results, first_pair);
    else
        conclusion_add_sweep(results, first_case);
    if (value_get(part->loaded->settings, "precision"))
        notes_check_precision(results, first_case, first_pair,
                              value_get_number(part->loaded->settings, "precision", 0));
}

static void add_campaign(result_set *results, const campaign *loaded, double gate_margin,
                         bool with_hosts)
{
    size_t first_case = json_array_size(results_list(results, "cases"));
    bool by_model = loaded->kind == SITTING_TUNE && tune_report_hide_untried(loaded);
    AUTO_FREE series_set *figures = NEW(series_set, loaded->count);
    AUTO_FREE size_t *reported_as = NEW(size_t, loaded->count);
    for (size_t i = 0, next = first_case; i < loaded->count; i++) {
        figures[i] = series_collect(&loaded->cases[i].runs, NULL);
        reported_as[i] = loaded->cases[i].hidden ? SIZE_MAX : next++;
    }
    section part = {results, loaded, figures, reported_as};
    if (loaded->kind == SITTING_RUN)
        add_sweep(&part, first_case, gate_margin);
    else
        add_cases(&part);
    if (json_array_size(loaded->findings))
        check_listed_labels(&part);
    EACH_ITEM (finding, loaded->findings)
        (loaded->kind == SITTING_TUNE ? tune_report_add : bisection_report_add)(&part, finding);
    note_hidden_machines(results, loaded);
    note_other_hosts(results, loaded, !isnan(gate_margin));
    if (!isnan(gate_margin) && loaded->kind != SITTING_RUN)
        gating_add_finding(
            results, (gate_finding){GATE_PASS, "is left unchecked, being a search or an import"},
            loaded->name);
    bool bisected = loaded->kind == SITTING_BISECT;
    if (!bisected && !by_model)
        tables_add_figures(results, first_case,
                           value_get(value_get(loaded->settings, "tool"), "titles"), with_hosts);
    tables_add_problems(results, first_case,
                        (const char *[]){"skipped", "oom", "timeout", "failed", "invalid",
                                         bisected ? NULL : "pending", NULL});
    for (size_t i = 0; i < loaded->count; i++)
        series_set_free(&figures[i]);
}

result_set *report_make(const campaign_list *list, double gate_margin)
{
    AUTO_JSON json_t *names = json_array();
    for (size_t i = 0; i < list->count; i++)
        value_push_once(names, value_text(list->items[i].name));
    AUTO_FREE char *title = words_join(names, ", ");
    result_set *results = results_new("report", title);
    AUTO_JSON json_t *machines = json_object(), *tools = json_object();
    EACH_OF (const campaign, loaded, list->items, list->count) {
        json_object_update(machines, value_get(loaded->settings, "hosts"));
        if (loaded->count && value_get(loaded->settings, "tool"))
            value_set(tools, text_or(value_get_text(loaded->cases->definition, "runner"), ""),
                      value_share(value_get(loaded->settings, "tool")));
    }
    for (size_t i = 0; i < list->count; i++)
        add_campaign(results, &list->items[i], gate_margin, json_object_size(machines) > 1);
    gating_add_unread(results, list->unread, gate_margin);
    if (!isnan(gate_margin))
        gating_conclude(results, gate_margin);
    if (json_array_size(results_list(results, "machines")) > 1)
        results_note(results,
                     "these results come from %zu machines; each case was measured on one, and "
                     "none are pooled",
                     json_array_size(results_list(results, "machines")));
    heading_add(results, tools);
    notes_add(results);
    return results;
}
