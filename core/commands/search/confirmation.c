#include "search/confirmation.h"

#include "judge/stopping.h"
#include "run/rounds.h"
#include "search/front_rounds.h"

#include <math.h>

enum { FIRST_CONTENDERS = 2, MOST_CONTENDERS = 8, ROUNDS_WITHOUT_A_PAIR = 4 };

typedef struct confirmation {
    lineup final;
    size_t called; /* of the ranked cases */
    finalist *baseline;
    size_t fixed_rounds; /* 0 for "auto" */
    bool wants_lead_in;
} confirmation;

static finalist *call_next(confirmation *state)
{
    finalist *next =
        lineup_enter(&state->final, state->final.search->ranked[state->called++].state);
    next->rival = next->contender = true;
    return next;
}

/* The best ranked case that is still in. When those that were called are out, it calls more. */
static finalist *find_pick(confirmation *state)
{
    const tuning *search = state->final.search;
    for (size_t i = 0; i < search->ranked_count && i < MOST_CONTENDERS; i++) {
        finalist *one = i < state->called ? lineup_enter(&state->final, search->ranked[i].state)
                                          : call_next(state);
        if (!one->out)
            return one;
    }
    EACH_FINALIST (one, &state->final)
        if (one->contender && !one->out)
            return one;
    return NULL;
}

static bool has_worked(player who)
{
    return who.take->runs.count && !reading_dropped_out(who, INT64_MAX);
}

/* The named baseline, or else the first case, of those that have run and work. */
static void enter_baseline(confirmation *state)
{
    tuning *search = state->final.search;
    bool named = search->in->plan->settings.compare.baseline != NULL;
    case_state *chosen = NULL;
    EACH_OF (const player, who, search->members, search->count) {
        bool better =
            !chosen || (named && who->state->planned->baseline && !chosen->planned->baseline);
        chosen = better && has_worked(*who) ? who->state : chosen;
    }
    if (!chosen)
        return;
    state->baseline = lineup_enter(&state->final, chosen);
    state->baseline->rival = true;
    EACH_OF (const player, who, search->ranked, search->ranked_count)
        state->baseline->contender |= who->state == chosen;
}

static comparison_list compare_rival(const confirmation *state, const finalist *pick,
                                     const finalist *rival)
{
    size_t others = 0;
    EACH_FINALIST (one, &state->final)
        others += one->rival && one != pick;
    return lineup_compare(&state->final, pick, rival, pick->state->planned->metric, others);
}

/* Two cases that are close get few rounds, since it matters little which of them is taken. Only
 * the gain over the baseline is worth the wait, while it looks larger than the margin. */
static bool is_open(confirmation *state, const finalist *pick, const finalist *rival)
{
    double precision = state->final.search->in->plan->settings.measure.precision;
    AUTO_COMPARISONS comparison_list pairs = compare_rival(state, pick, rival);
    if (!pairs.count)
        return rival->rounds < ROUNDS_WITHOUT_A_PAIR || pick->rounds < ROUNDS_WITHOUT_A_PAIR;
    bool worth_it = precision > 0;
    EACH_COMPARISON (pair, pairs) {
        bool far = rival == state->baseline && !pairing_is_exact(pair) &&
                   !(fabs(pair->speedup.estimate) <= log1p(pair->margin));
        worth_it |= pair->deciding && (far || pair->pair_count < lineup_patience(pair));
        state->wants_lead_in |= pair->carry_over;
    }
    return worth_it && !stopping_is_decided(&pairs, rival->state->index, rival->rounds, precision);
}

/* A rival that the fresh rounds show to be better takes the pick's place. */
static finalist *find_winner(const confirmation *state, finalist *pick)
{
    finalist *winner = pick;
    double best_gain = 0;
    EACH_FINALIST (rival, &state->final) {
        if (rival == pick || !rival->rival || !rival->contender || rival->out)
            continue;
        AUTO_COMPARISONS comparison_list pairs = compare_rival(state, pick, rival);
        double gain = 0;
        bool better = false;
        EACH_COMPARISON (pair, pairs) {
            gain += pair->deciding ? pair->speedup.estimate : 0;
            better |= pair->deciding && pair->verdict == VERDICT_FASTER;
        }
        if (better && gain > best_gain) {
            winner = rival;
            best_gain = gain;
        }
    }
    return winner;
}

static void want_players(confirmation *state, finalist *pick)
{
    EACH_FINALIST (one, &state->final)
        one->wanted = false;
    /* A baseline outside the limits cannot win, but still shows what keeping them costs. */
    EACH_FINALIST (one, &state->final)
        if (one != pick && one->rival && (!one->out || one == state->baseline) &&
            !reading_dropped_out(finalist_player(one), INT64_MAX) &&
            (is_open(state, pick, one) || state->fixed_rounds))
            one->wanted = pick->wanted = true;
    finalist *winner = find_winner(state, pick);
    winner->wanted |= !winner->limits.sure && winner->rounds < MOST_LIMIT_ROUNDS;
    front_rounds_want(&state->final);
}

/* Returns how many there are. Newcomers get their rounds, however many the others have had. */
static size_t gather_players(const confirmation *state, player *players, int64_t *last_round)
{
    size_t most = state->fixed_rounds
                      ? state->fixed_rounds
                      : (size_t)state->final.search->in->plan->settings.measure.max_rounds;
    size_t count = 0, with_rounds_left = 0;
    EACH_FINALIST (one, &state->final) {
        EACH_RUN (ran, one->fresh.runs)
            *last_round = ran->round > *last_round ? ran->round : *last_round;
        if (one->wanted)
            players[count++] = finalist_player(one);
        with_rounds_left += one->wanted && one->rounds < most;
    }
    return with_rounds_left ? count : 0;
}

static bool play_rounds(confirmation *state, failure *why)
{
    tuning *search = state->final.search;
    sitting *in = search->in;
    for (finalist *pick; (pick = find_pick(state));) {
        want_players(state, pick);
        AUTO_FREE player *players = NEW(player, state->final.count);
        int64_t last_round = 0;
        size_t count = gather_players(state, players, &last_round);
        if (!count || !tuning_has_time(search, count, false))
            break;
        round_plan round = rounds_plan(&in->plan->settings.measure, last_round + 1);
        round.one_strike = true;
        round.automatic = !state->fixed_rounds;
        round.balance = state->wants_lead_in;
        EACH_OF (const player, who, players, count)
            progress_expect(in->progress, who->state->index, 1);
        bool going = rounds_get_ready(in, players, count, why);
        tuning_charge(search, 0);
        going = going && rounds_play(in, players, count, &round, why);
        tuning_charge(search, count);
        EACH_FINALIST (one, &state->final)
            lineup_update(&state->final, one);
        if (!going)
            return false;
    }
    return true;
}

/* With no rounds left to settle a limit, the median decides. */
static finalist *decide(confirmation *state)
{
    lineup *final = &state->final;
    EACH_FINALIST (one, final)
        one->out |= one->limits.excess > 0;
    finalist *winner = find_pick(state);
    if (!winner)
        return NULL;
    winner = find_winner(state, winner);
    const goal *aim = &final->search->aim;
    bool aims_at_metric = false;
    for (size_t i = 0; i < aim->aim_count; i++)
        aims_at_metric |= text_equal(aim->aims[i], winner->state->planned->metric);
    /* One that is as good on the metric, and better on another aim, is the better answer. */
    for (size_t hops = 0; aims_at_metric && hops < final->count; hops++) {
        finalist *beater = front_rounds_beater(final, winner);
        winner = beater ? beater : winner;
    }
    return winner;
}

static void describe_finalist(tuning *search, const finalist *one, bool on_front)
{
    json_t *described = json_pack("{s:I, s:s}", "case", (json_int_t)one->state->index, "take",
                                  one->fresh.row ? one->fresh.id.hex : "");
    if (!one->rival)
        value_set(described, "aside", json_true());
    if (!one->limits.sure)
        value_set(described, "unsure", json_true());
    value_push(value_list_at(search->finding, "confirmation"), described);
    if (on_front)
        value_push(value_get(search->finding, "front"),
                   json_integer((json_int_t)one->state->index));
    const run *cause;
    int status = series_standing(&one->fresh.runs, &cause);
    if (cause) {
        case_set_status(one->state, status, cause->reason);
        one->state->log_run = cause->id;
    }
}

static void describe(confirmation *state, finalist *winner)
{
    lineup *final = &state->final;
    if (final->search->aim.aim_count)
        value_list_at(final->search->finding, "front");
    for (int leading = 1; leading >= 0; leading--)
        EACH_FINALIST (one, final)
            if ((one == winner) == leading)
                describe_finalist(final->search, one,
                                  one->for_front && !one->out && !front_rounds_beater(final, one));
}

bool confirmation_run(tuning *search, case_state **winner, failure *why)
{
    const settings *given = &search->in->plan->settings;
    confirmation state = {{search}};
    if (given->measure.rounds_given)
        state.fixed_rounds = given->measure.rounds;
    while (state.called < FIRST_CONTENDERS && state.called < search->ranked_count)
        call_next(&state);
    enter_baseline(&state);
    if (search->aim.aim_count) {
        front_rounds_enter(&state.final);
        EACH_FINALIST (one, &state.final)
            one->for_front = one->contender;
    }
    search->in->progress->open_ended = true;
    text_assign(&search->in->progress->verdicts, NULL);
    bool going = play_rounds(&state, why);
    finalist *best = decide(&state);
    *winner = best ? best->state : NULL;
    describe(&state, best);
    lineup_free(&state.final);
    return going;
}
