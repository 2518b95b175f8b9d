#include "search/race.h"

#include "run/prepare.h"
#include "run/rounds.h"
#include "run/takes.h"
#include "search/race_rules.h"

#include <math.h>

enum { MOST_ROUNDS = 40 }; /* a million entrants take 35 */

typedef struct entrant {
    player who;
    double logs[MOST_ROUNDS], score;
    reading latest;
} entrant;

typedef struct race {
    tuning *search;
    entrant *field; /* the survivors first, best first; then those who were cut */
    size_t survivors, ranked;
    json_t *warm; /* what has run in this sitting */
} race;

static void attach_all(tuning *search)
{
    EACH_OF (player, who, search->members, search->count)
        takes_attach(search->in, *who, TAKE_RACE, search->scope);
}

/* Any change of the field or the aim starts a new race, since scores are relative. */
bool race_enter(tuning *search, failure *why)
{
    sitting *in = search->in;
    AUTO_JSON json_t *identity = json_object();
    EACH_OF (player, who, search->members, search->count) {
        const case_state *state = who->state;
        if (!case_settle(in, who->state, why))
            return false;
        if (state->status == BFW_OK)
            value_set(identity, state->recipe->key.hex,
                      json_pack("[ooo]", takes_first_fingerprint(state->fingerprint),
                                value_text(state->planned->metric),
                                value_share(state->planned->labels)));
    }
    search->scope = identifier_of_value(identity);
    attach_all(search);
    /* Nobody can join a race late, so a retry starts it again. */
    EACH_OF (player, who, search->members, in->options.retry ? search->count : 0)
        search->restarted |= who->state->status == BFW_OK && reading_dropped_out(*who, INT64_MAX);
    EACH_OF (player, who, search->members, search->restarted ? search->count : 0)
        takes_drop_older(in, *who);
    /* Nor can an unfinished race go on where no run may join a take. */
    bool closed = false;
    EACH_OF (player, who, search->members, search->count)
        closed |= takes_is_closed(who->take) && !value_get(search->earlier, "case");
    EACH_OF (player, who, search->members, closed ? search->count : 0)
        take_clear(who->take);
    return true;
}

static const run *run_in_round(player who, identifier round_id)
{
    EACH_RUN (one, who.take->runs)
        if (one->role == ROLE_MEASURED && identifier_equal(one->round_id, round_id))
            return one;
    return NULL;
}

/* The stored round of this number in which most survivors ran. Returns how many lack it. */
static size_t find_round(const race *state, int64_t number, identifier *id)
{
    AUTO_JSON json_t *counts = json_object();
    size_t wanted = 0, most = 0;
    *id = identifier_from(NULL);
    EACH_OF (const entrant, one, state->field, state->survivors) {
        if (reading_dropped_out(one->who, number))
            continue;
        wanted++;
        EACH_RUN (ran, one->who.take->runs) {
            if (ran->role != ROLE_MEASURED || ran->round != number)
                continue;
            int64_t count = value_get_integer(counts, ran->round_id.hex) + 1;
            value_set(counts, ran->round_id.hex, json_integer(count));
            if ((size_t)count > most) {
                most = count;
                *id = ran->round_id;
            }
        }
    }
    return wanted - most;
}

static round_plan plan_round(const sitting *in, int64_t number)
{
    const settings *given = &in->plan->settings;
    round_plan round = rounds_plan(&given->measure, number);
    /* No round of a race can be left out as cold, so compared cases keep their warm-up. */
    if (!given->measure.warmup_given)
        round.warmups = given->compare.axis != NULL;
    round.one_strike = true;
    return round;
}

/* Whoever ran first would else be cut for a cold cache, however fast it is. */
static bool warm_what_is_cold(race *state, player who, const round_plan *round, failure *why)
{
    sitting *in = state->search->in;
    AUTO_JSON json_t *warmer = value_copy_map(state->warm);
    if (round->warmups || in->plan->settings.measure.warmup_given || !case_is_in(who.state) ||
        !tuning_brings_something_cold(who.state, warmer))
        return true;
    bool going = rounds_warm_up(in, who, 1, round->number - 1, why);
    tuning_charge(state->search, 1);
    if (case_is_in(who.state) && !who.state->failures_in_a_row)
        value_replace(&state->warm, json_incref(warmer));
    return going;
}

/* Under a budget they are played one at a time, so that the round can end early. */
static bool play_in_time(race *state, player *players, size_t count, round_plan *round,
                         failure *why)
{
    tuning *search = state->search;
    sitting *in = search->in;
    AUTO_FREE size_t *order = NEW(size_t, count);
    stats_round_order(in->plan->settings.measure.seed, round->number - 1, order, count);
    for (size_t i = 0; i < count && tuning_has_time(search, 1, true); i++) {
        const player *next = &players[order[i]];
        if (!rounds_get_ready(in, next, 1, why))
            return false;
        tuning_charge(search, 0);
        if (!warm_what_is_cold(state, *next, round, why) || !rounds_play(in, next, 1, round, why))
            return false;
        round->lead_in = false;
        tuning_charge(search, 1);
    }
    return true;
}

/* A round that was broken off is run anew. */
static bool get_round(race *state, int64_t number, identifier *id, failure *why)
{
    tuning *search = state->search;
    if (!find_round(state, number, id) || !tuning_has_time(search, 1, true))
        return true;
    AUTO_FREE player *players = NEW(player, state->survivors);
    size_t count = 0;
    EACH_OF (const entrant, one, state->field, state->survivors)
        if (!reading_dropped_out(one->who, number))
            players[count++] = one->who;
    if (!search->budget_s && !rounds_get_ready(search->in, players, count, why))
        return false;
    if (!find_round(state, number, id))
        return true;
    round_plan round = plan_round(search->in, number);
    *id = round.id;
    if (search->budget_s)
        return play_in_time(state, players, count, &round, why);
    EACH_OF (const player, who, players, count)
        if (!warm_what_is_cold(state, *who, &round, why))
            return false;
    bool going = rounds_play(search->in, players, count, &round, why);
    tuning_charge(search, count);
    return going;
}

static int best_first(const void *left, const void *right)
{
    const entrant *a = left, *b = right;
    return a->score != b->score ? (a->score < b->score) - (a->score > b->score)
                                : (a->who.state > b->who.state) - (a->who.state < b->who.state);
}

static bool is_ruled_out(tuning *search, player who)
{
    AUTO_SERIES series_set figures = series_collect(&who.take->runs, NULL);
    return tuning_rules_out(tuning_check_limits(search, who.state, &figures));
}

/* Reads the round, and takes out those who failed, lack a test or are outside the limits. */
static void read_round(race *state, size_t round, identifier round_id)
{
    double fullest = 0;
    EACH_OF (entrant, one, state->field, state->survivors) {
        const bench_case *planned = one->who.state->planned;
        AUTO_SERIES series_set figures = reading_figures_of(run_in_round(one->who, round_id));
        one->latest = reading_of(&figures, planned, planned->metric);
        one->logs[round] = one->latest.figure;
        fullest = fmax(fullest, one->latest.coverage);
    }
    size_t kept = 0;
    identifier tests = {0};
    EACH_OF (const entrant, one, state->field, state->survivors) {
        if (isnan(one->latest.figure))
            continue;
        tests = *tests.hex ? tests : one->latest.tests;
        if (one->latest.coverage < fullest || !identifier_equal(one->latest.tests, tests))
            value_set(state->search->finding, "mixed", json_true());
        /* Leaving a slow test out must not win the race. */
        if (one->latest.coverage == fullest && !is_ruled_out(state->search, one->who))
            state->field[kept++] = *one;
    }
    /* Those who were cut earlier move up, in case a runner-up is wanted. */
    memmove(state->field + kept, state->field + state->survivors,
            (state->ranked - state->survivors) * sizeof(entrant));
    state->ranked -= state->survivors - kept;
    state->survivors = kept;
}

static void score_round(race *state, size_t round)
{
    AUTO_FREE const double **logs = NEW(const double *, state->survivors);
    AUTO_FREE double *scores = NEW(double, state->survivors);
    for (size_t i = 0; i < state->survivors; i++)
        logs[i] = state->field[i].logs;
    race_rules_scores(logs, state->survivors, round + 1, scores);
    for (size_t i = 0; i < state->survivors; i++)
        state->field[i].score = scores[i];
    qsort(state->field, state->survivors, sizeof(entrant), best_first);

    json_t *entries = json_array();
    EACH_OF (const entrant, one, state->field, state->survivors)
        value_push(entries,
                   json_pack("{s:I, s:o, s:o}", "case", (json_int_t)one->who.state->index, "value",
                             value_number(one->latest.value), "score", value_number(one->score)));
    value_push(value_list_at(state->search->finding, "race"), entries);
}

static void expect_rounds(const race *state, size_t entrants, size_t from_round)
{
    for (size_t i = 0; i < state->ranked; i++) {
        size_t runs = 0;
        while (i < state->survivors && i < race_rules_size(entrants, from_round + runs))
            runs++;
        progress_expect(state->search->in->progress, state->field[i].who.state->index, runs);
    }
}

static bool run_rounds(race *state, failure *why)
{
    size_t entrants = state->survivors;
    for (size_t round = 0; state->survivors > (round ? 1 : 0) && race_rules_size(entrants, round);
         round++) {
        if (state->survivors > race_rules_size(entrants, round))
            state->survivors = race_rules_size(entrants, round);
        expect_rounds(state, entrants, round);
        identifier id, unused;
        if (!get_round(state, (int64_t)round + 1, &id, why))
            return false;
        /* Where the budget cuts a round short, only the first is better than nothing. */
        bool cut_short = find_round(state, (int64_t)round + 1, &unused) > 0 &&
                         value_get(state->search->finding, "out_of_time");
        if (!cut_short || !round) {
            read_round(state, round, id);
            score_round(state, round);
        }
        if (cut_short)
            break;
        entrants = round ? entrants : state->survivors;
    }
    return true;
}

/* An exact limit that preparing can answer costs no run. */
static bool fill_field(race *state, failure *why)
{
    tuning *search = state->search;
    bool has_exact = false;
    EACH_OF (const limit, rule, search->aim.limits, search->aim.limit_count)
        has_exact |= rule->exact;
    EACH_OF (player, who, search->members, search->count) {
        bool asks = has_exact && !who->take->runs.count && who->state->status == BFW_OK;
        if (asks && tuning_has_time(search, 0, true) && !rounds_get_ready(search->in, who, 1, why))
            return false;
        if (asks && !search->runs)
            tuning_charge(search, 0);
        if (who->state->status == BFW_OK && !(asks && is_ruled_out(search, *who)))
            state->field[state->survivors++].who = *who;
    }
    state->ranked = state->survivors;
    return true;
}

bool race_run(tuning *search, failure *why)
{
    AUTO_FREE entrant *field = NEW(entrant, search->count);
    race state = {search, field};
    bool resumed = false;
    EACH_OF (player, who, search->members, search->count)
        resumed |= who->take->runs.count > 0;
    if (resumed)
        tuning_continue(search);
    bool going = sitting_publish(search->in, search->members, search->count, why) &&
                 (resumed || tuning_publish(search, why)) && fill_field(&state, why) &&
                 run_rounds(&state, why);
    json_decref(state.warm);
    EACH_OF (const entrant, one, field, going ? state.ranked : 0)
        search->ranked[search->ranked_count++] = one->who;
    EACH_OF (player, who, search->members, search->count) {
        progress_expect(search->in->progress, who->state->index, 0);
        who->state->finished = going;
    }
    return going;
}
