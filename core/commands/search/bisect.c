#include "search/bisect.h"

#include "run/execute.h"
#include "run/prepare.h"
#include "run/rounds.h"
#include "run/takes.h"
#include "search/bisection.h"
#include "search/reading.h"

#include <math.h>

enum { MOST_SINGLE_RUNS = 200 };

bool bisect_check(const plan *whole, failure *why)
{
    const char *axis = whole->settings.compare.axis;
    if (!axis)
        return FAIL(why,
                    "bisect searches the compared axis, and %s has none; add compare = { axis = "
                    "\"...\"; };",
                    whole->file.path);
    for (size_t group = 0; group < whole->group_count; group++) {
        size_t selected = 0;
        for (size_t i = 0; i < whole->groups[group].count; i++)
            selected += whole->cases[whole->groups[group].members[i]].selected;
        if (selected > 1)
            return true;
    }
    return FAIL(why,
                "the axis \"%s\" has only one value, so there is nothing to bisect; list more, or "
                "give --range",
                axis);
}

static bool bring_in(bisection *state, player value, failure *why)
{
    if (value.take->kind == TAKE_BISECT && identifier_equal(value.take->scope, state->scope))
        return true;
    if (!case_settle(state->in, value.state, why))
        return false;
    takes_attach(state->in, value, TAKE_BISECT, state->scope);
    value.state->finished = true;
    return sitting_publish(state->in, &value, 1, why);
}

/* Before anything new is measured, so that a kill does not leave an earlier answer standing. */
static bool open_search(bisection *state, failure *why)
{
    if (state->opened)
        return true;
    state->opened = true;
    AUTO_JSON json_t *finding = bisection_finding(state, state->axes);
    return sitting_publish_finding(state->in, state->axes, finding, why);
}

static contest contest_of_ends(const bisection *state, player ends[2])
{
    ends[0] = state->values[0];
    ends[1] = state->values[state->last];
    contest game = contest_of(state->in, ends, 2, true);
    const bench_case *good = ends[0].state->planned;
    if (!value_get_flag(plan_metric(state->in->plan, good, good->metric), "exact"))
        game.measure.rounds = 0;
    game.ignores_carry_over = true;
    return game;
}

/* The single runs of the search are in no round, so they never change this. */
static void judge_ends(bisection *state)
{
    player ends[2];
    contest game = contest_of_ends(state, ends);
    const bench_case *good = ends[0].state->planned;
    AUTO_SERIES series_set of_good = series_collect(&ends[0].take->runs, good->metric);
    AUTO_SERIES series_set of_bad = series_collect(&ends[1].take->runs, good->metric);
    AUTO_COMPARISONS comparison_list pairs = {0};
    pairing_add(&pairs, 0, &of_good, 1, &of_bad, good->metric, good->labels);
    group_rules rules = contest_rules(&game);
    judge_group(&pairs, &rules);
    EACH_COMPARISON (pair, pairs) {
        AUTO_FREE double *differences = NEW(double, pair->pair_count);
        size_t count = 0;
        for (size_t i = 0; i < pair->pair_count; i++)
            if (pairing_counts(pair, i))
                differences[count++] = pairing_difference(pair, i);
        /* It is infinite where an exact metric is 0 at one end. */
        double most = -log(SMALLEST_FIGURE);
        double difference = fmax(-most, fmin(most, stats_median(differences, count)));
        bool differs = pair->verdict == VERDICT_FASTER || pair->verdict == VERDICT_SLOWER;
        if (pair->deciding && differs && fabs(difference) > fabs(state->seen.difference)) {
            state->seen.difference = difference;
            value_replace(&state->labels, value_share(pair->labels));
        }
    }
}

static bool run_ends(bisection *state, failure *why)
{
    player ends[2];
    contest game = contest_of_ends(state, ends);
    const bench_case *good = ends[0].state->planned;
    AUTO_JSON json_t *identity =
        json_pack("[ssoo]", ends[0].state->recipe->key.hex, ends[1].state->recipe->key.hex,
                  value_text(good->metric), value_share(good->labels));
    state->scope = identifier_of_value(identity);
    EACH_OF (const player, end, ends, LENGTH(ends)) {
        if (!bring_in(state, *end, why))
            return false;
        bool is_new = !end->take->runs.count;
        if (is_new && bisection_can_use(state, *end) && !open_search(state, why))
            return false;
        if (is_new && !rounds_get_ready(state->in, end, 1, why))
            return false;
        if (!bisection_can_use(state, *end))
            return sitting_publish(state->in, end, 1, why);
    }
    return rounds_run(&game, why) && sitting_publish(state->in, ends, LENGTH(ends), why);
}

/* An end that cannot be had, such as a build without an image, gives way to its neighbour. */
static bool confirm_ends(bisection *state, failure *why)
{
    while (state->last) {
        if (!bisection_can_use(state, state->values[0])) {
            state->lost_an_end |= !bisection_was_skipped(state, state->values[0]);
            state->values++;
            state->last--;
        } else if (!bisection_can_use(state, state->values[state->last])) {
            state->lost_an_end |= !bisection_was_skipped(state, state->values[state->last]);
            state->last--;
        } else if (!run_ends(state, why)) {
            return false;
        } else if (bisection_can_use(state, state->values[0]) &&
                   bisection_can_use(state, state->values[state->last])) {
            judge_ends(state);
            return true;
        }
    }
    state->reason = "fewer than two values could be run";
    return true;
}

static bool bring_in_stored(bisection *state, failure *why)
{
    const sitting *in = state->in;
    for (size_t index = 1; index < state->last && !in->options.fresh; index++) {
        const char *key = state->values[index].state->recipe->portable_key.hex;
        if (!value_get(in->known_outcomes, key))
            continue;
        AUTO_JSON json_t *stored =
            store_takes_of_case(in->db, key, take_kind_name(TAKE_BISECT), state->scope.hex);
        if (json_array_size(stored) && !bring_in(state, state->values[index], why))
            return false;
    }
    return true;
}

/* Whether release 1.0 has finished this search, and all the runs that it rests on still count. */
static bool is_inherited(const bisection *state, const json_t *earlier)
{
    const json_t *report = value_get(earlier, "report");
    const char *ending = value_get_text(report, "outcome");
    bool whole = !value_get(earlier, "method") && !state->in->options.retry &&
                 (text_equal(ending, "found") || text_equal(ending, "suspects")) &&
                 value_get_integer(earlier, "good") == (int64_t)state->values[0].state->index;
    EACH_ITEM (one, value_get(report, "probes")) {
        size_t index = value_get_integer(one, "index");
        const run_list *runs = index <= state->last ? &state->values[index].take->runs : NULL;
        whole &= runs && runs->count && !runs->items[runs->count - 1].schedule.method;
    }
    return whole;
}

static size_t count_single_runs(const bisection *state, int64_t *last_round)
{
    size_t count = 0;
    EACH_OF (const player, value, state->values, state->last + 1)
        EACH_RUN (one, value->take->runs) {
            count += one->role == ROLE_MEASURED && !*one->round_id.hex;
            *last_round = one->round > *last_round ? one->round : *last_round;
        }
    return count;
}

/* A take that no run may join is left first, and that changes what is to be run. */
static bool run_value(bisection *state, player value, int64_t round, failure *why)
{
    sitting *in = state->in;
    if (!open_search(state, why) || !bring_in(state, value, why))
        return false;
    const measure_settings *measure = &in->plan->settings.measure;
    size_t had = value.take->runs.count, warmups = measure->warmup_given ? measure->warmup : 0;
    if (!rounds_get_ready(in, &value, 1, why) || !rounds_warm_up(in, value, warmups, round, why))
        return false;
    if (had <= value.take->runs.count && bisection_can_use(state, value) &&
        !execute_run(in, value, (turn){ROLE_MEASURED, .round = round}, why))
        return false;
    return sitting_publish(in, &value, 1, why);
}

static void show_suspect(const bisection *state)
{
    stretch part = state->where.middle;
    progress *shown = state->in->progress;
    free(shown->verdicts);
    shown->verdicts = text_format("after %s and by %s, probability %.2f",
                                  state->values[part.low].state->planned->variant,
                                  state->values[part.high].state->planned->variant, part.weight);
}

static bool search(bisection *state, failure *why)
{
    for (;;) {
        bisection_weigh(state);
        if (!state->where.count) {
            state->reason = "an end stopped working";
            return true;
        }
        int64_t last_round = 0;
        if (count_single_runs(state, &last_round) >= MOST_SINGLE_RUNS || state->where.settled)
            break;
        show_suspect(state);
        if (!run_value(state, state->values[state->where.next], last_round + 1, why))
            return false;
    }
    const location *where = &state->where;
    bool found = where->settled && !where->gradual && where->middle.high == where->middle.low + 1;
    state->outcome = found ? "found" : "suspects";
    return true;
}

static bool bisect_group(sitting *in, player *values, size_t count, failure *why)
{
    AUTO_FREE bool *usable = NEW(bool, count);
    AUTO_JSON json_t *axes = value_copy_map(values[0].state->planned->axes);
    json_object_del(axes, in->plan->settings.compare.axis);
    AUTO_JSON json_t *earlier = json_incref(
        value_get(value_get(in->known_findings, identifier_of_value(axes).hex), "finding"));
    bisection state = {in, values, count - 1, axes, .usable = usable, .outcome = "unfinished"};
    bool going = confirm_ends(&state, why) && (!state.labels || bring_in_stored(&state, why));
    bool inherited = going && state.labels && is_inherited(&state, earlier);
    if (going && state.last && !state.labels && state.lost_an_end)
        state.reason = "an end of the range did not run, and the nearest values that did were not "
                       "shown to differ; --retry tries the others again";
    else if (going && state.last && !state.labels)
        state.outcome = "no_difference";
    else if (going && state.last && !inherited)
        going = search(&state, why);
    AUTO_JSON json_t *finding = inherited ? value_share(earlier) : bisection_finding(&state, axes);
    json_decref(state.labels);
    free(state.runs);
    location_free(&state.where);
    return store_check(in->db, why) && sitting_publish_finding(in, axes, finding, why) && going;
}

bool bisect_run(sitting *in, failure *why)
{
    in->progress->open_ended = true;
    if (!sitting_publish_plan(in, why))
        return false;
    for (size_t group = 0; group < in->plan->group_count; group++) {
        size_t count;
        AUTO_FREE player *values = sitting_group(in, group, &count);
        if (count > 1 && !bisect_group(in, values, count, why))
            return false;
    }
    return true;
}
