#include "compare/evidence.h"

#include "base/words.h"
#include "plan/selection.h"
#include "report/gating.h"
#include "report/loading.h"
#include "report/report.h"
#include "store/sittings.h"

#include <math.h>

typedef struct checker {
    result_set *results;
    const compare_request *request;
    campaign_list campaigns; /* those that the sides come from, as they last ran */
    campaign_list newest;    /* the same again, or the searches after them, where there are any */
    json_t *variants;        /* the names of the sides' cases on their compared axes, as keys */
    json_t *judged;          /* the takes of matched rows, as keys */
    bool by_axis;            /* --by names an axis, and no column of bfw's with the same name */
} checker;

static const char *side_name(const checker *state, int side)
{
    return state->request->match.chosen->names[side];
}

static bool has_searches(store *db, const char *name)
{
    AUTO_JSON json_t *all = store_sittings(db);
    EACH_ITEM (one, all)
        if (sitting_kind_is_search(sitting_kind_of(one)) &&
            (!name || text_equal(value_get_text(one, "name"), name)))
            return true;
    return false;
}

static bool load_campaigns(checker *state)
{
    bool whole = true;
    const match_request *match = &state->request->match;
    AUTO_JSON json_t *loaded = json_object();
    EACH_OF (const observation, one, match->list->items, match->list->count) {
        if (!observation_is_own(one) || matching_side(match, one) == SIDES)
            continue;
        const json_t *definition = value_get(one->take, "definition");
        const char *name = json_string_value(observation_configuration(one)),
                   *variant = value_get_text(definition, "variant");
        AUTO_FREE char *of_axis = value_show(value_get(value_get(definition, "axes"), match->by));
        state->by_axis |= value_has_text(match->chosen->values[matching_side(match, one)], of_axis);
        if (variant)
            value_set(state->variants, variant, json_true());
        AUTO_FREE char *key = text_format("%p %s", (void *)one->db, text_or(name, ""));
        failure why;
        if (!value_get(loaded, key) &&
            !(campaign_load(&state->campaigns, one->db,
                            &(campaign_query){name, .without_searches = true}, &why) &&
              (!has_searches(one->db, name) ||
               campaign_load(&state->newest, one->db, &(campaign_query){name}, &why)))) {
            whole = false;
            gating_add_finding(state->results, (gate_finding){GATE_INCONCLUSIVE, why.text},
                               "the store is damaged:");
        }
        value_set(loaded, key, json_true());
    }
    return whole;
}

static const stored_case *case_of_take(const checker *state, const char *take)
{
    EACH_OF (const campaign, loaded, state->campaigns.items, state->campaigns.count)
        EACH_OF (const stored_case, stored, loaded->cases, loaded->count)
            if (text_equal(campaign_take(stored), take))
                return stored;
    return NULL;
}

/* A take that a newer one has replaced has nothing to come. */
static bool is_finished(const checker *state, const char *take)
{
    const stored_case *stored = case_of_take(state, take);
    return !stored || stored->outcome.finished;
}

static const json_t *params_of(const matched_row *row, int side)
{
    return value_get(value_get(row->members[side][0]->take, "definition"), "params");
}

/* Judges the sides that bfw measured by all runs of their takes, warm-ups included. */
static void check_takes(const checker *state, const matched_row *row, const char *metric)
{
    run_list runs[SIDES];
    series_set figures[SIDES];
    gate_side of[SIDES];
    bool own[SIDES];
    for (int side = 0; side < SIDES; side++) {
        const observation *first = row->members[side][0];
        const run *cause;
        own[side] = observation_is_own(first);
        runs[side] = own[side] ? store_runs_of_take(first->db, first->run.take.hex, NULL, false)
                               : (run_list){0};
        figures[side] = series_collect(&runs[side], metric);
        of[side] =
            (gate_side){series_standing(&runs[side], &cause),
                        is_finished(state, first->run.take.hex), &runs[side], &figures[side]};
        value_set(state->judged, first->run.take.hex, json_true());
    }
    const json_t *labels = matching_decides(row) ? row->labels : matching_deciding_labels(row);
    if (own[BASELINE] && own[VARIANT])
        gating_add_finding(state->results,
                           gate_check_sides(&of[BASELINE], &of[VARIANT], metric, labels, true),
                           side_name(state, VARIANT));
    if (!state->request->match.chosen->named_baseline)
        gating_note_reversed_refs(state->results, params_of(row, BASELINE),
                                  params_of(row, VARIANT));
    for (int side = 0; side < SIDES; side++) {
        if (own[side] && !own[SIDES - 1 - side])
            gating_add_finding(state->results, gate_check_alone(&of[side]), side_name(state, side));
        series_set_free(&figures[side]);
        run_list_free(&runs[side]);
    }
}

static bool has_figure(const matched_row *row, int side, const char *metric)
{
    for (size_t i = 0; i < row->counts[side]; i++) {
        const figure *own = record_figure(row->members[side][i]->run.records.items, metric);
        if (own && !isnan(own->value))
            return true;
    }
    return false;
}

static void check_row(const checker *state, const matched_row *row, bool all_decide)
{
    const observations *list = state->request->match.list;
    if (!row->counts[BASELINE])
        return;
    const char *metric = matching_metric(list, row);
    if (!metric)
        return;
    bool watched = all_decide || matching_decides(row);
    if (watched && !has_figure(row, BASELINE, metric))
        gating_add_finding(state->results,
                           (gate_finding){GATE_INCONCLUSIVE, "has a row without a figure"},
                           side_name(state, BASELINE));
    else if (watched && !has_figure(row, VARIANT, metric))
        gating_add_finding(state->results,
                           (gate_finding){GATE_FAIL, "lacks rows that the baseline has"},
                           side_name(state, VARIANT));
    if (row->counts[VARIANT])
        check_takes(state, row, metric);
}

static bool is_selected(const checker *state, const json_t *axes)
{
    AUTO_JSON json_t *only = json_object();
    EACH_MEMBER (name, wanted, state->request->only)
        if (value_get(axes, name))
            value_set(only, name, value_share(wanted));
    return selection_matches(only, axes, NULL);
}

/* Whether a planned case belongs to the comparison, as far as its axes tell. */
static bool is_watched(const checker *state, const json_t *definition)
{
    const match_request *match = &state->request->match;
    const json_t *axes = value_get(definition, "axes"),
                 *own = state->by_axis ? value_get(axes, match->by) : NULL;
    const char *variant = value_get_text(definition, "variant");
    AUTO_FREE char *value = value_show(own);
    if (!is_selected(state, axes))
        return false;
    if (own)
        return value_has_text(match->chosen->values[BASELINE], value) ||
               value_has_text(match->chosen->values[VARIANT], value);
    return !variant || value_get(state->variants, variant) ||
           !text_equal(match->by, REVISION_COLUMN);
}

/* A case that is pending, or failed before its first figure, has no row to speak for it. */
static void check_other_cases(const checker *state)
{
    EACH_OF (const campaign, loaded, state->campaigns.items, state->campaigns.count)
        EACH_OF (const stored_case, stored, loaded->cases, loaded->count) {
            if (loaded->kind != SITTING_RUN || value_get(state->judged, campaign_take(stored)) ||
                !is_watched(state, stored->definition))
                continue;
            const run *cause;
            gate_side only = {campaign_status(stored, &cause), stored->outcome.finished,
                              &stored->runs};
            AUTO_FREE char *axes = value_show_pairs(value_get(stored->definition, "axes"));
            gating_add_finding(state->results, gate_check_alone(&only),
                               *axes ? axes : loaded->name);
        }
}

static bool is_of_third_commit(const sides *chosen, const stored_case *stored)
{
    EACH_RUN (one, stored->runs)
        if (one->revision)
            return !value_has_text(chosen->values[BASELINE], one->revision) &&
                   !value_has_text(chosen->values[VARIANT], one->revision);
    return false;
}

/* Where bfw chose the commit, the loss may be in another one that the campaign now measures. */
static void check_third_commits(const checker *state)
{
    const sides *chosen = state->request->match.chosen;
    EACH_OF (const campaign, loaded, state->campaigns.items, state->campaigns.count)
        EACH_OF (const stored_case, stored, loaded->cases, loaded->count) {
            const json_t *axes = value_get(stored->definition, "axes");
            if (!chosen->guessed || loaded->kind != SITTING_RUN || !is_selected(state, axes) ||
                !is_of_third_commit(chosen, stored))
                continue;
            AUTO_FREE char *name = value_show_pairs(axes);
            gating_add_finding(
                state->results,
                (gate_finding){GATE_INCONCLUSIVE,
                               "is now at a commit on neither side; choose them with -b and -c"},
                *name ? name : loaded->name);
        }
}

static bool has_changed(const json_t *before, const json_t *now)
{
    EACH_MEMBER (part, value, value_get(before, "fingerprint"))
        if (!json_equal(value, value_get(value_get(now, "fingerprint"), part)))
            return true;
    return false;
}

static void check_searched_take(const checker *state, const json_t *searched)
{
    const match_request *match = &state->request->match;
    EACH_OF (const observation, one, match->list->items, match->list->count) {
        if (!json_equal(value_get(one->take, "key"), value_get(searched, "key")) ||
            !json_equal(value_get(one->take, "machine"), value_get(searched, "machine")) ||
            !value_get_flag(one->take, "current") || !has_changed(one->take, searched))
            continue;
        int side = matching_side(match, one);
        if (side != SIDES)
            gating_add_finding(state->results,
                               (gate_finding){GATE_INCONCLUSIVE,
                                              "had changed by the time of a later tune or "
                                              "bisection; `bfw run` measures it again"},
                               side_name(state, side));
    }
}

/* A search's runs are on no side, but may show that a side is out of date. */
static void check_later_searches(const checker *state)
{
    const match_request *match = &state->request->match;
    if (text_equal(match->by, "sitting") || text_equal(match->by, "file") ||
        (text_equal(match->by, REVISION_COLUMN) && !match->chosen->guessed))
        return;
    EACH_OF (const campaign, loaded, state->newest.items, state->newest.count)
        EACH_OF (const stored_case, stored, loaded->cases, loaded->count) {
            if (!sitting_kind_is_search(loaded->kind) || !stored->runs.count)
                continue;
            AUTO_JSON json_t *searched = store_take(loaded->db, campaign_take(stored));
            check_searched_take(state, searched);
        }
}

/* An imported run that went wrong has few columns, and may not say which side it is on. */
static void check_imported_failures(const checker *state)
{
    const match_request *match = &state->request->match;
    bool failed[SIDES + 1] = {false};
    EACH_OF (const observation, one, match->list->items, match->list->count) {
        if (observation_is_own(one) || one->run.status == BFW_OK)
            continue;
        AUTO_FREE char *value = observation_value(one, match->by);
        gate_side only = {one->run.status, true, &(run_list){(run *)&one->run, 1}};
        int side = matching_side(match, one);
        failed[side] |= (!value || side != SIDES) && gate_check_alone(&only).result != GATE_PASS;
    }
    if (failed[VARIANT] && !failed[BASELINE])
        gating_add_finding(state->results,
                           (gate_finding){GATE_FAIL, "has failed runs, and the baseline has none"},
                           side_name(state, VARIANT));
    else if (failed[BASELINE] || failed[SIDES])
        gating_add_finding(state->results, (gate_finding){GATE_INCONCLUSIVE, "went wrong"},
                           "an imported run");
}

static void check_tool(const checker *state, const matching *found, json_t *wanted)
{
    bool any_decides = false;
    EACH_OF (const matched_row, row, found->rows, found->count)
        if (row->counts[BASELINE]) {
            any_decides |= matching_decides(row);
            value_push_once(wanted, value_share(matching_deciding_labels(row)));
        }
    EACH_OF (const matched_row, row, found->rows, found->count)
        check_row(state, row, !any_decides);
    if (found->crowded)
        gating_add_finding(state->results, (gate_finding){GATE_INCONCLUSIVE, "is left out"},
                           "a case that shares its row");
    AUTO_JSON json_t *names = value_keys(found->assumed);
    AUTO_FREE char *assumed = words_join(names, ",");
    AUTO_FREE char *cause =
        text_format("may differ in %s; --ignore %s allows that", assumed, assumed);
    if (*assumed)
        gating_add_finding(state->results, (gate_finding){GATE_INCONCLUSIVE, cause},
                           "the two sides");
}

/* Whether the sides are this campaign's baseline and one of its variants, as it compares them. */
static bool compares_these_sides(const checker *state, const campaign *loaded)
{
    const match_request *match = &state->request->match;
    bool has[SIDES] = {false};
    EACH_OF (const stored_case, stored, loaded->cases, loaded->count) {
        int side = value_get_flag(stored->definition, "baseline") ? BASELINE : VARIANT;
        has[side] |= value_has_text(match->chosen->values[side],
                                    value_get_text(stored->definition, "variant"));
    }
    EACH_MEMBER (name, unused, loaded->count ? state->request->only : NULL)
        if (!value_get(value_get(loaded->cases->definition, "axes"), name))
            return false;
    return loaded->kind == SITTING_RUN && has[BASELINE] && has[VARIANT] &&
           text_equal(value_get_text(loaded->settings, "axis"), match->by);
}

static bool asks_what_report_does(const checker *state)
{
    const match_request *match = &state->request->match;
    bool same = state->campaigns.count && !json_array_size(match->ignored);
    EACH_OF (const observation, one, match->list->items, match->list->count)
        same = same && (observation_is_own(one) || matching_side(match, one) == SIDES);
    EACH_OF (const campaign, loaded, state->campaigns.items, state->campaigns.count)
        same =
            same && loaded->db == state->campaigns.items->db && compares_these_sides(state, loaded);
    return same;
}

/* A campaign that has since been narrowed, as by --set, leaves rows that its report omits. */
static bool report_has_all_rows(const checker *state, const matching *found, size_t count)
{
    EACH_OF (const matching, tool, found, count)
        EACH_OF (const matched_row, row, tool->rows, tool->count)
            for (int side = 0; side < SIDES && row->counts[BASELINE]; side++)
                if (row->counts[side] && !case_of_take(state, row->members[side][0]->run.take.hex))
                    return false;
    return true;
}

/* Where configurations have equal axes, the table has only the newest one's row. */
static void note_several_campaigns(const checker *state)
{
    AUTO_JSON json_t *names = json_array();
    EACH_OF (const campaign, loaded, state->campaigns.items, state->campaigns.count)
        value_push_once(names, value_text(loaded->name));
    AUTO_FREE char *listed = words_join(names, ", ");
    if (json_array_size(names) > 1)
        results_note(state->results,
                     "the gate covers each configuration that compares these sides (%s), even if "
                     "its row is not shown; --name chooses one",
                     listed);
}

static void add_gate_of_report(const checker *state)
{
    EACH_OF (const campaign, loaded, state->campaigns.items, state->campaigns.count)
        EACH_OF (stored_case, stored, loaded->cases, loaded->count)
            stored->hidden = !is_watched(state, stored->definition);
    AUTO_RESULTS result_set *report = report_make(&state->campaigns, state->request->gate_margin);
    results_raise_gate(state->results, report->gate);
    EACH_ITEM (note, report->gate_notes)
        results_note(state->results, "%s", json_string_value(note));
    if (report->gate != GATE_PASS)
        note_several_campaigns(state);
}

static void check_rows(const checker *state, const matching *found, size_t count)
{
    AUTO_JSON json_t *wanted = json_array();
    for (size_t i = 0; i < count; i++)
        check_tool(state, &found[i], wanted);
    check_other_cases(state);
    check_third_commits(state);
    if (state->request->match.chosen->backwards)
        gating_add_finding(state->results,
                           (gate_finding){GATE_INCONCLUSIVE,
                                          "is older than the baseline, so a loss since then "
                                          "would look like a gain; name the baseline with -b"},
                           side_name(state, VARIANT));
    check_imported_failures(state);
    EACH_ITEM (labels, wanted)
        gating_check_labels(state->results, labels, 0);
}

void evidence_check(result_set *results, const compare_request *request, const matching *found,
                    size_t count)
{
    AUTO_JSON json_t *variants = json_object(), *judged = json_object();
    checker state = {results, request, .variants = variants, judged};
    bool whole = load_campaigns(&state);
    bool as_report = whole && asks_what_report_does(&state);
    if (as_report && report_has_all_rows(&state, found, count))
        results->gate = GATE_PASS;
    else
        check_rows(&state, found, count);
    if (as_report)
        add_gate_of_report(&state);
    check_later_searches(&state);
    campaign_list_free(&state.campaigns);
    campaign_list_free(&state.newest);
}
