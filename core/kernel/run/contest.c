#include "run/contest.h"

#include "base/clock.h"

#include <math.h>

enum { JUDGED_EVERY_ROUND_UNTIL = 200, LEAD_INS_DECIDED_BY = 30, LONGEST_VERDICTS = 300 };
#define DISPLAY_PERIOD_S 2.0

contest contest_of(sitting *in, player *players, size_t count, bool compared)
{
    contest game = {in, players, count, compared, in->plan->settings.measure, NAN};
    const bench_case *first = count ? players[0].state->planned : NULL;
    if (first && value_get_flag(plan_metric(in->plan, first, first->metric), "exact")) {
        game.measure.rounds = 1;
        game.measure.warmup = 0;
    }
    return game;
}

group_rules contest_rules(const contest *game)
{
    group_rules rules = group_rules_read(value_get(game->in->row, "settings"), game->gate_margin);
    rules.automatic = !game->measure.rounds;
    rules.most_rounds = rules.automatic ? game->measure.max_rounds : game->measure.rounds;
    rules.ignores_carry_over = game->ignores_carry_over;
    return rules;
}

static bool is_ready(player who, assumption assumed)
{
    const run *cause;
    if (assumed == ASSUME_ELSEWHERE && series_standing(&who.take->runs, &cause) == BFW_SKIPPED)
        return false;
    return who.state->status == BFW_OK ||
           (who.state->status == BFW_PENDING && assumed != ASSUME_NOTHING);
}

/* Whether it may run at all: it is ready, has not left, and is not a settled oom or timeout. */
static bool is_available(const scoreboard *board, player who)
{
    const sitting *in = board->game->in;
    const run_list *runs = &who.take->runs;
    const run *last = runs->count ? &runs->items[runs->count - 1] : NULL;
    if (!is_ready(who, board->assumed) || who.state->left)
        return false;
    if (!last || (last->status != BFW_OOM && last->status != BFW_TIMEOUT))
        return true;
    double limit_s = in->plan->settings.measure.timeout_s;
    bool more_time = last->status == BFW_TIMEOUT && last->limit_s > 0 &&
                     (limit_s == 0 || limit_s > last->limit_s);
    return more_time || (in->options.retry && last->stamp < in->options.as_of);
}

/* The rounds that a take has had. A failure uses one up, unless the case left because of it. */
static json_t *rounds_had(const take *own)
{
    const run_list *runs = &own->runs;
    json_t *rounds = json_object();
    bool any_ok = false;
    for (size_t i = 0; i < runs->count; i++) {
        const run *one = &runs->items[i];
        bool leaving = one->decisive || (i + 1 < runs->count && one[1].decisive);
        any_ok |= one->role == ROLE_MEASURED && one->status == BFW_OK;
        if (one->role == ROLE_MEASURED && !one->excluded && (one->status == BFW_OK || !leaving))
            value_set(rounds, one->round_id.hex, json_true());
    }
    if (!any_ok)
        json_object_clear(rounds);
    return rounds;
}

/* For each earlier sitting: from the start of the contest's first run to the end of its last. */
static json_t *sitting_spans(const contest *game)
{
    json_t *spans = json_object();
    for (size_t m = 0; m < game->count && game->measure.budget_s > 0; m++)
        for (size_t i = 0; i < game->players[m].take->runs.count; i++) {
            const run *one = &game->players[m].take->runs.items[i];
            json_t *span = value_map_at(spans, one->sitting.hex);
            double end = (double)one->stamp / 1e6;
            value_set(span, "start",
                      value_number(fmin(value_get_number(span, "start", NAN), end - one->wall_s)));
            value_set(span, "end", value_number(fmax(value_get_number(span, "end", NAN), end)));
        }
    return spans;
}

static double time_spent(const take *own, const json_t *spans)
{
    double seconds = 0;
    const run_list *runs = &own->runs;
    for (size_t i = 0; i < runs->count; i++)
        if (!i || !text_equal(runs->items[i].sitting.hex, runs->items[i - 1].sitting.hex)) {
            const json_t *span = value_get(spans, runs->items[i].sitting.hex);
            seconds += value_get_number(span, "end", 0) - value_get_number(span, "start", 0);
        }
    return seconds;
}

static stopping_rules stopping_rules_of(const contest *game)
{
    return (stopping_rules){game->measure.rounds, game->measure.max_rounds, game->measure.budget_s,
                            game->compared};
}

static void update_standings(scoreboard *board)
{
    const contest *game = board->game;
    double spent_s = board->began_s ? game->in->last_ended_s - board->began_s : 0;
    for (size_t i = 0; i < game->count; i++) {
        board->standings[i].available = is_available(board, game->players[i]);
        board->standings[i].spent_s = board->earlier_s[i] + spent_s;
    }
}

static char *describe_verdicts(const contest *game, const comparison_list *pairs)
{
    buffer line = {0};
    for (size_t i = 0; i < pairs->count && line.length < LONGEST_VERDICTS; i++) {
        const comparison *pair = &pairs->items[i];
        AUTO_FREE char *labels = value_show_pairs(pair->labels);
        buffer_separate(&line, "; ");
        buffer_format(&line, "%s%s%s %.2f %s",
                      text_or(game->players[pair->variant].state->planned->variant, "rival"),
                      *labels ? " " : "", labels, exp(pair->speedup.estimate),
                      verdict_name(pair->verdict));
    }
    return line.data;
}

static void judge_variants(scoreboard *board, const series_set *figures)
{
    const contest *game = board->game;
    const bench_case *leader = game->players[0].state->planned;
    AUTO_COMPARISONS comparison_list pairs = {0};
    for (size_t i = 1; i < game->count; i++)
        pairing_add(&pairs, 0, &figures[0], i, &figures[i], leader->metric, leader->labels);
    board->deciding_rows = pairing_count_deciding(&pairs);
    group_rules rules = contest_rules(game);
    rules.gate_rows = game->other_rows + board->deciding_rows * (1 + game->unseen_groups);
    judge_group(&pairs, &rules);
    for (size_t i = 1; i < game->count; i++)
        board->standings[i].decided = stopping_is_decided(
            &pairs, i, board->standings[i].shared_rounds, game->measure.precision);
    EACH_COMPARISON (pair, pairs)
        board->wants_lead_in |= pair->carry_over;
    free(board->verdicts);
    board->verdicts = describe_verdicts(game, &pairs);
}

static void judge_players(scoreboard *board)
{
    const contest *game = board->game;
    stopping_rules rules = stopping_rules_of(game);
    AUTO_FREE series_set *figures = NEW(series_set, game->count);
    for (size_t i = 0; i < game->count; i++)
        figures[i] =
            series_collect(&game->players[i].take->runs, game->players[i].state->planned->metric);
    if (game->compared)
        judge_variants(board, figures);
    for (size_t i = 0; i < game->count; i++) {
        standing *own = &board->standings[i];
        if (!stopping_is_paired(&rules, board->standings, game->count, i))
            own->decided = stopping_is_precise(&figures[i], game->players[i].state->planned->labels,
                                               own->own_rounds, game->measure.precision,
                                               game->in->plan->settings.compare.alpha);
        series_set_free(&figures[i]);
    }
    board->judged_s = clock_steady();
}

scoreboard scoreboard_open(const contest *game, assumption assumed)
{
    scoreboard board = {game,
                        assumed,
                        NEW(standing, game->count),
                        NEW(double, game->count),
                        NEW(size_t, game->count),
                        .judged_s = clock_steady()};
    AUTO_JSON json_t *of_first = rounds_had(game->players[0].take), *spans = sitting_spans(game);
    for (size_t i = 0; i < game->count; i++) {
        const take *own = game->players[i].take;
        AUTO_JSON json_t *had = rounds_had(own);
        const run *leaving;
        series_standing(&own->runs, &leaving);
        board.standings[i] =
            (standing){.returning = leaving != NULL, .own_rounds = json_object_size(had)};
        board.earlier_s[i] = time_spent(own, spans);
        EACH_MEMBER (round, unused, had)
            board.standings[i].shared_rounds += value_get(of_first, round) != NULL;
        EACH_RUN (one, own->runs)
            board.last_round = one->round > board.last_round ? one->round : board.last_round;
    }
    update_standings(&board);
    if (!game->measure.rounds || game->compared)
        judge_players(&board);
    return board;
}

size_t scoreboard_next(scoreboard *board, player *next)
{
    const contest *game = board->game;
    stopping_rules rules = stopping_rules_of(game);
    update_standings(board);
    stopping_rounds_wanted(&rules, board->standings, game->count, board->wanted);
    size_t count = 0;
    for (size_t i = 0; i < game->count; i++) {
        if (board->wanted[i] && next)
            next[count] = game->players[i];
        count += board->wanted[i] > 0;
    }
    return count;
}

void scoreboard_show(const scoreboard *board)
{
    const contest *game = board->game;
    for (size_t i = 0; i < game->count; i++) {
        const case_state *state = game->players[i].state;
        size_t warmups = (size_t)game->measure.warmup > state->warmups
                             ? game->measure.warmup - state->warmups
                             : 0;
        progress_expect(game->in->progress, state->index,
                        board->wanted[i] ? board->wanted[i] + warmups : 0);
    }
    text_assign(&game->in->progress->verdicts, board->verdicts);
}

double scoreboard_deadline(const scoreboard *board)
{
    double began_s = board->began_s ? board->began_s : clock_steady();
    double earlier_s = 0, budget_s = board->game->measure.budget_s;
    for (size_t i = 0; i < board->game->count; i++)
        if (board->wanted[i] && (i || !board->game->compared))
            earlier_s = fmax(earlier_s, board->earlier_s[i]);
    return budget_s > 0 ? began_s + budget_s - earlier_s : 0;
}

static bool ran_in(const take *own, identifier round_id)
{
    const run *last = own->runs.count ? &own->runs.items[own->runs.count - 1] : NULL;
    return last && last->role == ROLE_MEASURED && identifier_equal(last->round_id, round_id);
}

static bool is_due(const scoreboard *board, size_t rounds)
{
    const contest *game = board->game;
    /* The intervals hold however seldom they are looked at, so long contests look less often. */
    if (rounds >= JUDGED_EVERY_ROUND_UNTIL && rounds < board->judged_at + rounds / 20)
        return false;
    /* A fixed number of rounds is judged only to find carry-over, and for the display. */
    return !game->measure.rounds ||
           (game->compared &&
            (rounds <= LEAD_INS_DECIDED_BY || clock_steady() - board->judged_s > DISPLAY_PERIOD_S));
}

/* As the next sitting will work it out from the store, so that a spent budget stays spent. */
static double spent_in_this_sitting(const contest *game)
{
    AUTO_JSON json_t *spans = sitting_spans(game);
    const json_t *span = value_get(spans, value_get_text(game->in->row, "id"));
    return value_get_number(span, "end", 0) - value_get_number(span, "start", 0);
}

void scoreboard_count_round(scoreboard *board, identifier round_id)
{
    const contest *game = board->game;
    if (!board->began_s)
        board->began_s = game->in->last_ended_s - spent_in_this_sitting(game);
    size_t most = 0;
    for (size_t i = 0; i < game->count; i++) {
        standing *own = &board->standings[i];
        if (ran_in(game->players[i].take, round_id)) {
            own->own_rounds++;
            own->shared_rounds += ran_in(game->players[0].take, round_id);
            own->returning = false;
        }
        most = own->own_rounds > most ? own->own_rounds : most;
    }
    update_standings(board);
    if (is_due(board, most)) {
        judge_players(board);
        board->judged_at = most;
    }
}

void scoreboard_free(scoreboard *board)
{
    free(board->standings);
    free(board->earlier_s);
    free(board->wanted);
    free(board->verdicts);
}
