#include "compare/compare.h"

#include "base/status.h"
#include "base/units.h"
#include "base/words.h"
#include "compare/compare_table.h"
#include "compare/doubts.h"
#include "compare/evidence.h"
#include "compare/unpaired.h"
#include "report/cases.h"
#include "report/comparisons.h"
#include "report/conclusion.h"
#include "report/gating.h"
#include "report/heading.h"
#include "report/notes.h"

#include <math.h>

typedef struct comparer {
    const compare_request *request;
    result_set *results;
    json_t *failures; /* positions of the runs that failed without a figure, by take */
    size_t rows, deciding_rows, rows_so_far;
} comparer;

/* The configuration of measured rows says which decide, and how strictly. */
static const json_t *configured(const matched_row *row)
{
    return value_get(row->members[BASELINE][0]->take, "definition");
}

static json_t *index_failures(const observations *list)
{
    json_t *failures = json_object();
    for (size_t i = 0; i < list->count; i++)
        if (!observation_has_figures(&list->items[i]) && list->items[i].run.status != BFW_OK)
            value_push(value_list_at(failures, list->items[i].run.take.hex),
                       json_integer((json_int_t)i));
    return failures;
}

/* Takes over `part` if it is a further record of the last run, which must count only once. */
static bool join_last_run(run_list *runs, run *part)
{
    run *last = runs->count ? &runs->items[runs->count - 1] : NULL;
    if (!last || !identifier_equal(last->id, part->id))
        return false;
    APPEND(last->records.items, last->records.count, part->records.items[0]);
    part->records.count = 0;
    run_free(part);
    return true;
}

static run_list runs_of(const comparer *state, const matched_row *row, int side)
{
    const match_request *match = &state->request->match;
    run_list runs = {0};
    AUTO_JSON json_t *takes = json_object();
    for (size_t i = 0; i < row->counts[side]; i++) {
        run copy = run_copy(&row->members[side][i]->run);
        value_replace(&copy.records.items[0].labels, value_share(row->labels));
        copy.decisive = false;
        value_set(takes, copy.take.hex, NULL);
        if (!observation_is_own(row->members[side][i]) || !join_last_run(&runs, &copy))
            APPEND(runs.items, runs.count, copy);
    }
    EACH_MEMBER (take, unused, takes)
        EACH_ITEM (position, value_get(state->failures, take)) {
            const observation *failed = &match->list->items[json_integer_value(position)];
            AUTO_FREE char *value = observation_value(failed, match->by);
            if (!value || matching_side(match, failed) == side)
                APPEND(runs.items, runs.count, run_copy(&failed->run));
        }
    return runs;
}

static size_t add_side(const comparer *state, const matched_row *row, int side, const json_t *axes,
                       const char *metric, const run_list *runs, const series_set *figures)
{
    const compare_request *request = state->request;
    const observation *first = row->members[side][0];
    const json_t *stored = value_get(first->take, "definition");
    AUTO_JSON json_t *definition = json_pack(
        "{s:o, s:o, s:I, s:s, s:b, s:s}", "runner", value_share(value_get(stored, "runner")),
        "axes", value_copy_map(axes), "group", (json_int_t)state->rows_so_far, "variant",
        request->match.chosen->names[side], "baseline", side == BASELINE, "metric", metric);
    value_set_text(value_get(definition, "axes"), request->match.by,
                   request->match.chosen->names[side]);
    AUTO_JSON json_t *of_campaign = json_pack("{s:s}", "axis", request->match.by);
    AUTO_OUTCOME outcome known = outcome_read(stored);
    known.finished = true;
    value_replace(&known.fingerprint, json_incref(value_get(first->take, "fingerprint")));
    campaign around = {first->db, (char *)text_or(value_get_text(stored, "name"), first->tool),
                       SITTING_RUN, of_campaign};
    return cases_add(state->results, &around, &(stored_case){definition, known, *runs}, figures);
}

static void note_drift(const comparer *state, drift between, double alpha, const char *tool)
{
    const sides *chosen = state->request->match.chosen;
    if (between.sittings)
        results_note(
            state->results,
            "unpaired rows allow for the drift that %zu other sittings of the baseline show",
            between.sittings);
    else
        results_note(state->results,
                     "unpaired rows assume that a figure drifts by %s between sittings (--drift), "
                     "so differences under about %s are inconclusive",
                     units_show_percent(between.deviation).text,
                     units_show_percent(
                         expm1(M_SQRT2 * stats_t_critical(alpha, between.df) * between.deviation))
                         .text);
    if (text_equal(state->request->match.by, "host")) /* two machines cannot share a round */
        return;
    const char *recipe =
        value_get_text(value_get(state->request->match.list->tools, tool), "rerun");
    if (!recipe || !text_equal(state->request->match.by, REVISION_COLUMN)) {
        results_note(state->results, "for a firm answer, make the two the values of the compared "
                                     "axis of a configuration, and run: bfw -c FILE");
        return;
    }
    char *line = text_copy(recipe);
    for (int side = 0; side < SIDES; side++) {
        /* No ref names a dirty build: the working tree is the nearest. */
        AUTO_JSON json_t *word =
            json_pack("[s]", strstr(chosen->names[side], "-dirty") ? "." : chosen->names[side]);
        AUTO_FREE char *quoted = words_quote(word), *before = line;
        line = text_replace(before, side == BASELINE ? "{baseline}" : "{variant}", quoted, false);
    }
    results_note(state->results, "for a firm answer, measure both in paired rounds: %s", line);
    free(line);
}

/* Only cases that ran together are known to have been held against one reference. */
static void withhold_quality(const comparer *state, comparison *pair)
{
    if (pair->paired || pair->quality == QUALITY_NONE)
        return;
    pair->quality = QUALITY_NONE;
    if (pair->a->flags & BFW_DISTANCE) {
        pair->speedup = (interval){NAN, -INFINITY, INFINITY};
        pair->verdict = VERDICT_INCONCLUSIVE;
        pair->gate = GATE_INCONCLUSIVE;
    }
    results_note(state->results,
                 "sides that were measured apart may each have a reference of their own, so their "
                 "quality is not judged; make the two the values of a compared axis");
}

static group_rules judge_row(const comparer *state, const matched_row *row, comparison *pair)
{
    const compare_request *request = state->request;
    /* How the rounds were planned is known to the sitting that ran the last of them. */
    const observation *newest = row->members[VARIANT][row->counts[VARIANT] - 1];
    AUTO_JSON json_t *settings = value_copy_map(value_get(newest->sitting, "settings"));
    json_object_update(settings, (json_t *)configured(row));
    group_rules rules = group_rules_read(settings, request->gate_margin);
    rules.other_rows = state->rows - 1;
    rules.gate_rows = state->deciding_rows;
    pair->deciding = matching_decides(row) || !state->deciding_rows;
    drift between =
        !pair->paired && isnan(request->drift)
            ? unpaired_drift(row->members[BASELINE][0], row->members[VARIANT][0], pair->metric)
            : (drift){request->drift, ASSUMED_DRIFT_DF, 0};
    rules.drift = between.deviation;
    rules.drift_df = between.df;
    judge_group(&(comparison_list){pair, 1}, &rules);
    withhold_quality(state, pair);
    if (pair->paired || pairing_is_exact(pair))
        return rules;
    note_drift(state, between, pair->alpha, row->members[BASELINE][0]->tool);
    if (!isfinite(pair->speedup.low) && !pair->lacks_zeros)
        results_note(state->results, "a side with a single repetition gives no interval, and so no "
                                     "verdict; repeat the measurement");
    results_note(state->results, "an unpaired speedup is the ratio of geometric means, so it can "
                                 "differ from that of the means shown");
    return rules;
}

/* False if the sides share no metric. */
static bool compare_row(comparer *state, const matched_row *row, const json_t *axes)
{
    const char *metric = matching_metric(state->request->match.list, row);
    run_list runs[SIDES];
    series_set figures[SIDES];
    bool comparable = metric != NULL;
    for (int side = 0; side < SIDES; side++) {
        runs[side] = runs_of(state, row, side);
        figures[side] = series_collect(&runs[side], NULL);
        comparable = comparable && series_metric(figures[side].items, metric);
    }
    if (comparable) {
        size_t a = json_array_size(results_list(state->results, "cases"));
        const series *of_a = figures[BASELINE].items, *of_b = figures[VARIANT].items;
        AUTO_COMPARISONS comparison_list pairs = {0};
        pairing_add(&pairs, a, &figures[BASELINE], a + 1, &figures[VARIANT], metric, NULL);
        comparison alone = {a,
                            a + 1,
                            row->labels,
                            metric,
                            .series_a = of_a,
                            of_b,
                            series_metric(of_a, metric),
                            series_metric(of_b, metric)},
                   *pair = pairs.count ? pairs.items : &alone;
        group_rules rules = judge_row(state, row, pair);
        for (int side = 0; side < SIDES; side++)
            add_side(state, row, side, axes, metric, &runs[side], &figures[side]);
        comparisons_add(state->results, pair, &rules);
        gating_add_comparison(state->results, pair);
        doubts_check_row(state->results, state->request, row, figures, metric);
        if (!pair->paired)
            doubts_check_unpaired(state->results, state->request, row);
        state->rows_so_far++;
    }
    for (int side = 0; side < SIDES; side++) {
        series_set_free(&figures[side]);
        run_list_free(&runs[side]);
    }
    return comparable;
}

static bool compare_tool(comparer *state, const matching *found, failure *why)
{
    const compare_request *request = state->request;
    AUTO_JSON json_t *varying = compare_table_varying(found), *rows = json_array();
    bool imported = false;
    EACH_OF (const matched_row, row, found->rows, found->count) {
        AUTO_JSON json_t *axes = compare_table_pick(row->columns, varying);
        bool compared = matching_has_both(row) && compare_row(state, row, axes);
        if (compared)
            value_push(rows, json_pack("{s:O, s:I}", "settings", row->columns, "comparison",
                                       (json_int_t)state->results->pair_count - 1));
        imported |= compared && !observation_is_own(row->members[BASELINE][0]);
    }
    doubts_check_shared(state->results, request, found);
    EACH_MEMBER (name, note, found->assumed)
        doubts_add(state->results, request, json_string_value(note));
    EACH_ITEM (note, found->notes)
        results_note(state->results, "%s", json_string_value(note));
    EACH_ITEM (note, imported
                         ? value_get(value_get(request->match.list->tools, found->tool), "notes")
                         : NULL)
        results_note(state->results, "%s", text_or(json_string_value(note), ""));
    if (json_array_size(rows) &&
        !compare_table_add(state->results, request, found->tool, rows, why))
        return false;
    if (!request->classic)
        compare_table_add_unmatched(state->results, request, found, varying);
    return true;
}

/* "v=b has no figures (failed: ...)" for each case of a side that bfw could not measure. */
static json_t *name_unmeasured(const match_request *match)
{
    AUTO_JSON json_t *measured = json_object(), *wrong = json_object();
    EACH_OF (const observation, one, match->list->items, match->list->count) {
        if (!value_get_flag(one->take, "current") || matching_side(match, one) == SIDES)
            continue;
        const json_t *definition = value_get(one->take, "definition");
        AUTO_FREE char *axes = value_show_pairs(value_get(definition, "axes"));
        const char *title = *axes ? axes : value_get_text(definition, "name");
        if (observation_has_figures(one))
            value_set(measured, title, json_true());
        else
            value_set(wrong, title,
                      value_format("%s has no figures (%s%s%s)", title,
                                   status_name(one->run.status), one->run.reason ? ": " : "",
                                   text_or(one->run.reason, "")));
    }
    json_t *named = json_array();
    EACH_MEMBER (title, text, wrong)
        if (!value_get(measured, title))
            value_push(named, value_share(text));
    return named;
}

static bool refuse_unmatched(const compare_request *request, const matching *found, size_t count,
                             failure *why)
{
    AUTO_JSON json_t *differing = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_extend(differing, found[i].differing);
    AUTO_FREE char *listed = words_join(differing, ",");
    const sides *chosen = request->match.chosen;
    failure_set(why, "%s and %s have no rows in common", chosen->names[BASELINE],
                chosen->names[VARIANT]);
    AUTO_JSON json_t *unmeasured = name_unmeasured(&request->match);
    if (json_array_size(unmeasured))
        return FAIL(why, "%s: %s", why->text, value_text_at(unmeasured, 0));
    return *listed ? FAIL(why, "%s: they differ in %s; if that does not matter, add --ignore %s",
                          why->text, listed, listed)
                   : FAIL(why, "%s; `bfw report` shows what each has", why->text);
}

result_set *compare_make(const compare_request *request, failure *why)
{
    const observations *list = request->match.list;
    AUTO_JSON json_t *tools = json_object(), *failures = index_failures(list);
    for (size_t i = 0; i < list->count; i++)
        value_set(tools, list->items[i].tool, NULL);
    AUTO_FREE matching *found = NEW(matching, json_object_size(tools));
    size_t count = 0;
    EACH_MEMBER (tool, unused, tools)
        found[count++] = matching_make(&request->match, tool);
    comparer state = {request, .failures = failures};
    for (size_t i = 0; i < count; i++)
        EACH_OF (const matched_row, row, found[i].rows, found[i].count)
            if (matching_has_both(row) && matching_metric(list, row)) {
                state.rows++;
                state.deciding_rows += matching_decides(row);
            }
    const sides *chosen = request->match.chosen;
    AUTO_FREE char *title =
        text_format("%s against %s", chosen->names[VARIANT], chosen->names[BASELINE]);
    result_set *results = state.results =
        results_new(request->classic ? "classic" : "compare", title);

    bool made = true;
    for (size_t i = 0; i < count && made; i++)
        made = compare_tool(&state, &found[i], why);
    AUTO_JSON json_t *unmeasured = name_unmeasured(&request->match);
    EACH_ITEM (text, unmeasured)
        doubts_add(results, request, json_string_value(text));
    if (list->excluded)
        doubts_add(
            results, request,
            "some runs of these inputs are excluded from the statistics; `bfw report` names them");
    if (list->unseen)
        doubts_add(results, request, list->unseen);
    bool gated = made && !isnan(request->gate_margin);
    if (gated)
        evidence_check(results, request, found, count);
    if (gated && list->unseen)
        gating_add_finding(results, (gate_finding){GATE_INCONCLUSIVE, "is in no row"},
                           "a value of --only");
    made = made &&
           (state.rows_so_far || results->gate == GATE_FAIL ||
            (gated && json_array_size(unmeasured)) || refuse_unmatched(request, found, count, why));
    for (size_t i = 0; i < count; i++)
        matching_free(&found[i]);
    if (!made) {
        results_free(&results);
        return NULL;
    }
    conclusion_add(results, 0);
    gating_add_unread(results, request->unread, request->gate_margin);
    if (!isnan(request->gate_margin))
        gating_conclude(results, request->gate_margin);
    heading_add(results, request->match.list->tools);
    notes_add(results);
    return results;
}
