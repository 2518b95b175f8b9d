#include "search/bisect.h"

#include "base/status.h"
#include "judge/pairing.h"
#include "run/prepare.h"
#include "run/rounds.h"
#include "run/takes.h"
#include "search/search.h"
#include "store/sittings.h"

#include <math.h>

#define CERTAIN 0.99
#define SMALLEST_STEP 0.01
enum { FIRST_PROBES = 8, MOST_PROBES = 100 };

typedef struct bisection {
    sitting *in;
    case_state **values; /* from the good end to the bad one, once those are known */
    size_t last;
    identifier scope;
    json_t *labels; /* of the series in which the ends differ most */
    double sign;    /* -1 for a gain, so that the step is always negative */
    trial *probes;
    size_t probe_count, end_probes;
    double *posterior, step;
    const char *outcome, *reason;
} bisection;

bool bisect_check(const plan *in, failure *why)
{
    const char *axis = in->settings.compare.axis;
    if (!axis)
        return FAIL(why,
                    "bisect searches the compared axis, and %s has none; add compare = { axis = "
                    "\"...\"; };",
                    in->file.path);
    for (size_t group = 0; group < in->group_count; group++) {
        size_t selected = 0;
        for (size_t i = 0; i < in->groups[group].count; i++)
            selected += in->cases[in->groups[group].members[i]].selected;
        if (selected > 1)
            return true;
    }
    return FAIL(why,
                "the axis \"%s\" has only one value, so there is nothing to bisect; list more, or "
                "give --range",
                axis);
}

/* A value that failed to build or run stays out, in later sittings too, unless it is retried. */
static bool is_usable(const bisection *state, const case_state *value)
{
    const sitting *in = state->in;
    const run_list *runs = &value->take.runs;
    bool again = in->options.retry || in->options.fresh;
    if (!value->described && !again)
        return !value_get(
            value_get(value_get(in->known_outcomes, value->recipe->portable_key.hex), "state"),
            "status");
    return (!value->described || value->status == BFW_OK) && !value->left &&
           (again || !runs->count || !runs->items[runs->count - 1].decisive);
}

static bool bring_in(bisection *state, case_state *value, failure *why)
{
    if (value->take.kind == TAKE_BISECT && text_equal(value->take.scope.hex, state->scope.hex))
        return true;
    if (!case_settle(state->in, value, why))
        return false;
    player who = player_of(value);
    takes_attach(state->in, who, TAKE_BISECT, state->scope);
    value->finished = true;
    return sitting_publish(state->in, &who, 1, why);
}

static void compare_with_good(const bisection *state, size_t index, const json_t *deciding,
                              series_set figures[2], comparison_list *pairs)
{
    const char *metric = state->in->plan->cases[state->values[0]->index].metric;
    if (!figures[0].index)
        figures[0] = series_collect(&state->values[0]->take.runs, metric);
    figures[1] = series_collect(&state->values[index]->take.runs, metric);
    pairing_add(pairs, 0, &figures[0], index, &figures[1], metric, deciding);
}

static void judge_ends(bisection *state)
{
    const plan *in = state->in->plan;
    series_set figures[2] = {0};
    AUTO_COMPARISONS comparison_list pairs = {0};
    compare_with_good(state, state->last, in->cases[state->values[0]->index].labels, figures,
                      &pairs);
    double largest = 0;
    group_rules rules = group_rules_read(value_get(state->in->row, "settings"), NAN);
    rules.ignores_carry_over = true;
    judge_group(&pairs, &rules);
    EACH_COMPARISON (pair, pairs) {
        if (pair->deciding &&
            (pair->verdict == VERDICT_FASTER || pair->verdict == VERDICT_SLOWER) &&
            fabs(pair->speedup.estimate) > largest) {
            largest = fabs(pair->speedup.estimate);
            json_decref(state->labels);
            state->labels = value_share(pair->labels);
            state->sign = pair->verdict == VERDICT_FASTER ? -1 : 1;
        }
    }
    series_set_free(&figures[0]);
    series_set_free(&figures[1]);
}

static bool run_ends(bisection *state, failure *why)
{
    player ends[] = {player_of(state->values[0]), player_of(state->values[state->last])};
    const bench_case *good = &state->in->plan->cases[ends[0].state->index];
    AUTO_JSON json_t *identity =
        json_pack("[ssoo]", ends[0].state->recipe->key.hex, ends[1].state->recipe->key.hex,
                  value_text(good->metric), value_share(good->labels));
    state->scope = identifier_of_value(identity);
    for (size_t end = 0; end < LENGTH(ends); end++) {
        if (!bring_in(state, ends[end].state, why) ||
            !rounds_get_ready(state->in, &ends[end], 1, why))
            return false;
        if (!is_usable(state, ends[end].state))
            return sitting_publish(state->in, &ends[end], 1, why);
    }
    contest game = contest_of(state->in, ends, LENGTH(ends), true);
    game.measure.rounds = 0;
    game.ignores_carry_over = true;
    return rounds_run(&game, why) && sitting_publish(state->in, ends, LENGTH(ends), why);
}

/* An end that cannot be had, such as a build number without an image, gives way to its neighbour.
 */
static bool confirm_ends(bisection *state, failure *why)
{
    while (state->last) {
        if (!is_usable(state, state->values[0])) {
            state->values++;
            state->last--;
        } else if (!is_usable(state, state->values[state->last])) {
            state->last--;
        } else if (!run_ends(state, why)) {
            return false;
        } else if (is_usable(state, state->values[0]) &&
                   is_usable(state, state->values[state->last])) {
            judge_ends(state);
            return true;
        }
    }
    state->reason = "fewer than two values could be run";
    return true;
}

static void collect_probes(bisection *state)
{
    series_set figures[2] = {0};
    free(state->probes);
    state->probes = NULL;
    state->probe_count = state->end_probes = 0;
    for (size_t index = 1; index <= state->last; index++) {
        if (!state->values[index]->take.runs.count)
            continue;
        AUTO_COMPARISONS comparison_list pairs = {0};
        compare_with_good(state, index, NULL, figures, &pairs);
        for (size_t i = 0; i < pairs.count; i++)
            for (size_t round = 0; round < pairs.items[i].pair_count &&
                                   json_equal(pairs.items[i].labels, state->labels);
                 round++) {
                APPEND(state->probes, state->probe_count,
                       (trial){index, state->sign * pairing_difference(&pairs.items[i], round)});
                state->end_probes += index == state->last;
            }
        series_set_free(&figures[1]);
    }
    series_set_free(&figures[0]);
}

static size_t leading_suspect(const bisection *state)
{
    size_t leader = state->last;
    for (size_t c = state->last; c >= 1; c--)
        leader = state->posterior[c] >= state->posterior[leader] ? c : leader;
    return leader;
}

/* The step depends on the suspect and the suspect on the step, so this goes round twice. */
static void weigh(bisection *state)
{
    collect_probes(state);
    for (size_t pass = 0, suspect = state->last; pass < 2; pass++) {
        state->step = search_bisect_step(state->probes, state->probe_count, suspect);
        search_bisect_posterior(state->probes, state->probe_count,
                                fmin(-SMALLEST_STEP, state->step), state->last, state->posterior);
        suspect = leading_suspect(state);
    }
}

/* The usable value that splits the weight most evenly; 0 once no probe could tell more. */
static size_t choose_probe(const bisection *state)
{
    size_t chosen = 0;
    double before = 0, cumulative = 0, nearest = INFINITY;
    if (state->end_probes < FIRST_PROBES && is_usable(state, state->values[state->last]))
        return state->last;
    for (size_t c = 1; c <= state->last; c++) {
        cumulative += state->posterior[c];
        if (c < state->last && !is_usable(state, state->values[c]))
            continue;
        if (cumulative - before >= CERTAIN)
            return 0;
        before = cumulative;
        if (c < state->last && fabs(cumulative - 0.5) < nearest) {
            nearest = fabs(cumulative - 0.5);
            chosen = c;
        }
    }
    return chosen;
}

static bool probe_value(bisection *state, size_t index, size_t *attempts, failure *why)
{
    player pair[] = {player_of(state->values[0]), player_of(state->values[index])};
    if (!bring_in(state, pair[1].state, why) ||
        !rounds_get_ready(state->in, pair, LENGTH(pair), why))
        return false;
    int64_t round = 0;
    for (size_t i = 0; i < pair[0].take->runs.count; i++)
        round =
            pair[0].take->runs.items[i].round > round ? pair[0].take->runs.items[i].round : round;
    round_plan next = rounds_plan(&state->in->plan->settings.measure, round + 1);
    if (is_usable(state, pair[1].state) && !rounds_play(state->in, pair, LENGTH(pair), &next, why))
        return false;
    *attempts += is_usable(state, pair[1].state);
    return sitting_publish(state->in, pair, LENGTH(pair), why);
}

static bool search(bisection *state, failure *why)
{
    for (size_t index = 1; index < state->last; index++) {
        case_state *value = state->values[index];
        AUTO_JSON json_t *stored =
            store_takes_of_case(state->in->db, value->recipe->portable_key.hex,
                                take_kind_name(TAKE_BISECT), state->scope.hex);
        if (json_array_size(stored) && !state->in->options.fresh && !bring_in(state, value, why))
            return false;
    }
    weigh(state);
    size_t attempts = state->probe_count - state->end_probes;
    for (size_t index; attempts < MOST_PROBES - FIRST_PROBES && (index = choose_probe(state));) {
        size_t uncounted = 0, suspect = leading_suspect(state);
        free(state->in->progress->verdicts);
        state->in->progress->verdicts =
            text_format("leading suspect %s, probability %.2f",
                        state->in->plan->cases[state->values[suspect]->index].variant,
                        state->posterior[suspect]);
        if (!probe_value(state, index,
                         index == state->last && state->values[index]->take.runs.count < MOST_PROBES
                             ? &uncounted
                             : &attempts,
                         why))
            return false;
        weigh(state);
        if (!is_usable(state, state->values[0])) {
            state->reason = "the good end stopped working";
            return true;
        }
    }
    state->outcome = state->posterior[leading_suspect(state)] >= CERTAIN ? "found" : "suspects";
    return true;
}

static json_t *describe_value(const bisection *state, size_t index)
{
    const plan *in = state->in->plan;
    const case_state *value = state->values[index];
    const json_t *own = value_get(in->cases[value->index].axes, in->settings.compare.axis);
    return json_pack("{s:O, s:o, s:I, s:f, s:b}", "value", own, "subject",
                     value_share(value_get(in->commit_titles, json_string_value(own))), "case",
                     (json_int_t)value->index, "probability", state->posterior[index], "usable",
                     is_usable(state, value));
}

static int likeliest_first(const void *left, const void *right, void *posterior)
{
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    const double *weights = posterior;
    return weights[a] != weights[b] ? (weights[a] < weights[b]) - (weights[a] > weights[b])
                                    : (a > b) - (a < b);
}

static void add_suspects(const bisection *state, json_t *report)
{
    AUTO_FREE size_t *order = NEW(size_t, state->last);
    for (size_t i = 0; i < state->last; i++)
        order[i] = i + 1;
    qsort_r(order, state->last, sizeof *order, likeliest_first, state->posterior);
    double held = 0;
    for (size_t i = 0; i < state->last && held < CERTAIN; i++) {
        held += state->posterior[order[i]];
        json_t *suspect = describe_value(state, order[i]);
        json_object_del(suspect, "case");
        value_push(value_get(report, "suspects"), suspect);
    }
    const json_t *leader = json_array_get(value_get(report, "suspects"), 0);
    value_set(report, "probability", value_share(value_get(leader, "probability")));
    if (text_equal(state->outcome, "found")) {
        value_set(report, "value", value_share(value_get(leader, "value")));
        value_set(report, "subject", value_share(value_get(leader, "subject")));
    }
}

static json_t *describe(const bisection *state, const json_t *axes)
{
    json_t *report =
        json_pack("{s:O, s:s, s:s, s:n, s:n, s:n, s:o, s:o, s:o, s:[], s:[], s:[]}", "axes", axes,
                  "axis", state->in->plan->settings.compare.axis, "outcome", state->outcome,
                  "value", "subject", "probability", "speedup",
                  value_number(state->probe_count ? exp(state->sign * state->step) : NAN), "labels",
                  value_copy_map(state->labels), "reason", value_text(state->reason), "suspects",
                  "values", "probes");
    for (size_t index = 0; index <= state->last; index++)
        value_push(value_get(report, "values"), describe_value(state, index));
    for (size_t i = 0; i < state->probe_count; i++)
        value_push(value_get(report, "probes"),
                   json_pack("{s:I, s:o}", "index", (json_int_t)state->probes[i].index, "speedup",
                             value_number(exp(state->sign * state->probes[i].difference))));
    if (state->probe_count)
        add_suspects(state, report);
    return json_pack("{s:I, s:I, s:o}", "good", (json_int_t)state->values[0]->index, "bad",
                     (json_int_t)state->values[state->last]->index, "report", report);
}

static bool bisect_group(sitting *in, case_state **values, size_t count, failure *why)
{
    AUTO_FREE double *posterior = NEW(double, count);
    AUTO_JSON json_t *axes = value_copy_map(in->plan->cases[values[0]->index].axes);
    json_object_del(axes, in->plan->settings.compare.axis);
    bisection state = {in, values, count - 1, .posterior = posterior, .outcome = "unfinished"};
    bool going = confirm_ends(&state, why);
    if (going && state.last && !state.labels)
        state.outcome = "no_difference";
    else if (going && state.last)
        going = search(&state, why);
    AUTO_JSON json_t *finding = describe(&state, axes);
    json_decref(state.labels);
    free(state.probes);
    return store_check(in->db, why) && sitting_publish_finding(in, axes, finding, why) && going;
}

bool bisect_run(sitting *in, failure *why)
{
    in->progress->open_ended = true;
    if (!sitting_publish_plan(in, why))
        return false;
    for (size_t group = 0; group < in->plan->group_count; group++) {
        size_t count;
        AUTO_FREE player *players = sitting_group(in, group, &count);
        AUTO_FREE case_state **values = NEW(case_state *, count);
        for (size_t i = 0; i < count; i++)
            values[i] = players[i].state;
        if (count > 1 && !bisect_group(in, values, count, why))
            return false;
    }
    return true;
}
