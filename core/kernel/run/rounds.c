#include "run/rounds.h"

#include "run/context.h"
#include "run/execute.h"
#include "run/prepare.h"
#include "run/setup.h"
#include "run/takes.h"

#include <math.h>

enum { MOST_SHARED_ROUNDS = 32 };

round_plan rounds_plan(const measure_settings *measure, int64_t number)
{
    return (round_plan){number, identifier_random(), measure->warmup, measure->lead_in,
                        .automatic = !measure->rounds};
}

static bool get_ready(sitting *in, player who, failure *why)
{
    case_state *state = who.state;
    if (takes_is_closed(who.take))
        take_clear(who.take);
    AUTO_JSON json_t *before = json_incref(state->fingerprint);
    if (!state->prepared)
        context_show_take(in, who);
    if (!case_prepare(in, state, why))
        return false;
    if (state->status == BFW_OK && !json_equal(before, state->fingerprint))
        takes_attach(in, who, who.take->kind, who.take->scope);
    /* Where only preparing has led to the take, the runner has yet to hear of it. */
    if (!state->runs_made && !value_get(state->context, "kept") && !takes_is_closed(who.take) &&
        context_show_take(in, who) && plugin_has(state->recipe->runner, HOOK_PREPARE) &&
        state->status == BFW_OK) {
        state->prepared = false;
        if (!case_prepare(in, state, why))
            return false;
    }
    return state->status != BFW_OK || setup_group(in, who, why);
}

bool rounds_get_ready(sitting *in, const player *players, size_t count, failure *why)
{
    for (size_t i = 0; i < count; i++)
        if (!get_ready(in, players[i], why))
            return false;
    return true;
}

bool rounds_warm_up(sitting *in, player who, size_t wanted, int64_t round, failure *why)
{
    for (; who.state->warmups < wanted && case_is_in(who.state); who.state->warmups++)
        if (!execute_run(in, who, (turn){ROLE_WARMUP, .round = round}, why))
            return false;
    return true;
}

typedef struct step {
    player who;
    run_role role;
    size_t position;
} step;

typedef struct step_list {
    step *items;
    size_t count;
} step_list;

/* Appends the runs of round `number`. `last` is the case that will just have run, or NULL. */
static void add_round(step_list *steps, const sitting *in, const player *players, size_t count,
                      const round_plan *round, int64_t number, const case_state *last)
{
    /* Each group has its own seed, or a noise that favours one order would mislead all alike. */
    size_t group = SIZE_MAX;
    for (size_t i = 0; i < count; i++)
        if (players[i].state->planned->group < group)
            group = players[i].state->planned->group;
    AUTO_FREE size_t *order = NEW(size_t, count);
    stats_round_order(in->plan->settings.measure.seed + group, number - 1, order, count);
    bool opens = true;
    for (size_t position = 0; position < count; position++) {
        player who = players[order[position]];
        if (!case_is_in(who.state))
            continue;
        if (opens && (round->lead_in || (round->balance && who.state != last)))
            APPEND(steps->items, steps->count, (step){who, ROLE_LEAD_IN, position});
        APPEND(steps->items, steps->count, (step){who, ROLE_MEASURED, position});
        opens = false;
    }
}

/* A shared process is told the rest of this round, and the later ones as they would be now. */
static void start_shared(sitting *in, const player *players, size_t count, const round_plan *round,
                         const step *rest, size_t rest_count)
{
    step_list ahead = {0};
    APPEND(ahead.items, ahead.count, rest[0]);
    for (size_t i = 1; i < rest_count; i++)
        APPEND(ahead.items, ahead.count, rest[i]);
    for (int64_t number = round->number + 1;
         number <= round->last_number && number < round->number + MOST_SHARED_ROUNDS; number++)
        add_round(&ahead, in, players, count, round, number,
                  ahead.items[ahead.count - 1].who.state);
    AUTO_FREE case_state **turns = NEW(case_state *, ahead.count);
    for (size_t i = 0; i < ahead.count; i++)
        turns[i] = ahead.items[i].who.state;
    sharing_start(round->shared, turns, ahead.count);
    free(ahead.items);
}

static bool has_just_run(const sitting *in, player who)
{
    return who.take->row && identifier_equal(in->last_take, who.take->id);
}

bool rounds_play(sitting *in, const player *players, size_t count, const round_plan *round,
                 failure *why)
{
    const case_state *last = NULL;
    for (size_t i = 0; i < count; i++)
        if (!rounds_warm_up(in, players[i], round->warmups, round->number - 1, why))
            return false;
    for (size_t i = 0; i < count; i++)
        last = has_just_run(in, players[i]) ? players[i].state : last;
    step_list steps = {0};
    add_round(&steps, in, players, count, round, round->number, last);
    turn when = {.round_id = round->id,
                 .round = round->number,
                 .one_strike = round->one_strike,
                 .automatic = round->automatic,
                 .deadline_s = round->deadline_s};
    bool going = true, opened = false;
    for (size_t i = 0; i < steps.count && going; i++) {
        const step *next = &steps.items[i];
        if (!case_is_in(next->who.state))
            continue;
        if (!opened)
            when.balanced = has_just_run(in, next->who);
        opened |= next->role == ROLE_MEASURED;
        when.role = next->role;
        when.position = (int64_t)next->position;
        when.shared = sharing_is_usable(round->shared) ? round->shared : NULL;
        if (when.shared && !sharing_has_next(when.shared, next->who.state))
            start_shared(in, players, count, round, next, steps.count - i);
        going = execute_run(in, next->who, when, why);
    }
    free(steps.items);
    return going;
}

/* A variant that dropped out last time is tried alone first: if it drops out again, as a CUDA mode
 * on a CPU build always will, its baseline need not run at all. */
static bool try_returning(const scoreboard *board, failure *why)
{
    const contest *game = board->game;
    size_t warmups = game->measure.warmup ? game->measure.warmup : 1;
    for (size_t i = 1; i < game->count && game->compared; i++) {
        player who = game->players[i];
        if (board->standings[i].returning && board->standings[i].available &&
            (!rounds_warm_up(game->in, who, warmups, board->last_round, why) ||
             !rounds_warm_up(game->in, who, warmups + who.state->failures_in_a_row,
                             board->last_round, why)))
            return false;
    }
    return true;
}

/* Preparing may change a fingerprint or rule a case out, and so change who is wanted. So may
 * leaving a take that no run can join. */
static bool ready_wanted(const contest *game, player *next, failure *why)
{
    for (bool unready = true; unready;) {
        AUTO_BOARD scoreboard board = scoreboard_open(game, ASSUME_NOTHING);
        size_t count = scoreboard_next(&board, next);
        scoreboard_show(&board);
        unready = false;
        for (size_t i = 0; i < count; i++)
            unready |= !next[i].state->prepared || takes_is_closed(next[i].take);
        if (!rounds_get_ready(game->in, next, count, why))
            return false;
    }
    return true;
}

/* Whether all have had their warm-ups already. Who drops out in one is in no round. */
static bool warm_players(const scoreboard *board, const player *next, size_t count, bool *were_warm,
                         failure *why)
{
    size_t wanted = board->game->measure.warmup;
    *were_warm = true;
    for (size_t i = 0; i < count; i++) {
        *were_warm &= next[i].state->warmups >= wanted;
        if (!rounds_warm_up(board->game->in, next[i], wanted, board->last_round, why))
            return false;
    }
    return true;
}

static bool play_all(scoreboard *board, player *next, sharing **shared, failure *why)
{
    const contest *game = board->game;
    bool may_share = game->compared && !game->measure.rounds && isnan(game->gate_margin);
    if (!try_returning(board, why))
        return false;
    for (size_t count, sharers = 0; (count = scoreboard_next(board, next));) {
        scoreboard_show(board);
        bool were_warm;
        if (!rounds_get_ready(game->in, next, count, why) ||
            !warm_players(board, next, count, &were_warm, why))
            return false;
        if (!were_warm)
            continue;
        may_share &= !*shared || sharing_is_usable(*shared);
        if (count != sharers) {
            sharing_close(shared);
            *shared = may_share ? sharing_open(game->in, next, count) : NULL;
            sharers = count;
        }
        round_plan round = rounds_plan(&game->measure, ++board->last_round);
        round.balance = board->wants_lead_in;
        round.deadline_s = scoreboard_deadline(board);
        round.shared = *shared;
        round.last_number = round.number + game->measure.max_rounds - 1;
        if (!rounds_play(game->in, next, count, &round, why))
            return false;
        scoreboard_count_round(board, round.id);
    }
    scoreboard_show(board);
    return true;
}

bool rounds_run(const contest *game, failure *why)
{
    AUTO_FREE player *next = NEW(player, game->count);
    if (!ready_wanted(game, next, why))
        return false;
    AUTO_BOARD scoreboard board = scoreboard_open(game, ASSUME_NOTHING);
    CLEANUP(sharing_close) sharing *shared = NULL;
    return play_all(&board, next, &shared, why);
}
