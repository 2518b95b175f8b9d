#include "run/sweep.h"

#include "base/notice.h"
#include "run/prepare.h"
#include "run/rounds.h"
#include "run/takes.h"
#include "system/interrupt.h"

#include <math.h>

bool sweep_describe(sitting *in, failure *why)
{
    for (size_t i = 0; i < in->plan->case_count && !interrupt_signal(); i++) {
        notice_activity("looking at the cases", (double)i, (double)in->plan->case_count, NULL);
        if (in->plan->cases[i].selected && !case_describe(in, &in->cases[i], why))
            return false;
    }
    notice_activity(NULL, 0, 0, NULL);
    return true;
}

static contest contest_of_group(sitting *in, size_t group)
{
    size_t count;
    player *players = sitting_group(in, group, &count);
    contest game = contest_of(in, players, count, in->plan->groups[group].compared && count > 1);
    game.gate_margin = in->options.gate_margin;
    return game;
}

static void free_players(contest *game)
{
    free(game->players);
}

static void attach_own(const contest *game)
{
    EACH_OF (const player, who, game->players, game->count)
        takes_attach(game->in, *who, TAKE_RUN, identifier_from(NULL));
    takes_drop_overtaken(game->players, game->count);
}

static bool has_work(const contest *game, assumption assumed)
{
    AUTO_BOARD scoreboard board = scoreboard_open(game, assumed);
    return scoreboard_next(&board, NULL) > 0;
}

static size_t count_deciding_rows(const contest *game)
{
    AUTO_BOARD scoreboard board = scoreboard_open(game, ASSUME_NOTHING);
    return board.deciding_rows;
}

/* Machines never pool, so another machine's runs count only where it finished the whole group. */
static bool attach_finished_elsewhere(const contest *game)
{
    AUTO_JSON json_t *machines = NULL;
    for (size_t i = 0; i < game->count && !json_array_size(machines); i++)
        value_replace(&machines, takes_other_machines(game->in, game->players[i].state));
    EACH_ITEM (machine, machines) {
        EACH_OF (const player, who, game->players, game->count)
            if (!takes_attach_from(game->in, who->state, json_string_value(machine)))
                take_clear(who->take);
        if (!has_work(game, ASSUME_ELSEWHERE))
            return true;
    }
    if (json_array_size(machines))
        attach_own(game);
    return false;
}

static void mark_finished(const contest *game, bool finished)
{
    EACH_OF (const player, who, game->players, game->count)
        who->state->finished = finished;
}

static void estimate(const contest *game)
{
    store *db = game->in->db;
    for (size_t i = 0; i < game->count && db; i++) {
        const case_state *state = game->players[i].state;
        double typical_s = store_typical_duration(db, state->recipe->portable_key.hex);
        progress_set_typical(game->in->progress, state->index,
                             typical_s > 0 ? typical_s + game->measure.cooldown_s : 0);
    }
    AUTO_BOARD scoreboard board = scoreboard_open(game, ASSUME_PREPARED);
    scoreboard_next(&board, NULL);
    scoreboard_show(&board);
}

static void survey_group(const contest *game)
{
    attach_own(game);
    bool unsettled = false;
    EACH_OF (const player, who, game->players, game->count)
        unsettled |= who->state->status != BFW_OK && who->state->status != BFW_SKIPPED;
    if ((!unsettled && !has_work(game, ASSUME_PREPARED)) || attach_finished_elsewhere(game))
        mark_finished(game, true);
    else
        estimate(game);
}

void sweep_survey(sitting *in)
{
    in->progress->open_ended = !in->plan->settings.measure.rounds;
    for (size_t group = 0; group < in->plan->group_count; group++) {
        CLEANUP(free_players) contest game = contest_of_group(in, group);
        if (game.count)
            survey_group(&game);
    }
}

static bool run_group(const contest *game, failure *why)
{
    sitting *in = game->in;
    bool going = true;
    mark_finished(game, false);
    for (size_t i = 0; i < game->count && going; i++)
        going = case_settle(in, game->players[i].state, why);
    attach_own(game);
    going = going && rounds_run(game, why);
    mark_finished(game, going);
    return store_check(in->db, why) && sitting_publish(in, game->players, game->count, why) &&
           going;
}

/* Another share of alpha may reopen a group, unless it was measured on another machine. */
static bool needs_running(const contest *game)
{
    const player *leader = game->players;
    bool is_own = !leader->take->row || json_equal(value_get(leader->take->row, "machine"),
                                                   value_get(game->in->row, "machine"));
    return !leader->state->finished ||
           (!isnan(game->gate_margin) && is_own && has_work(game, ASSUME_NOTHING));
}

/* A gate's alpha is shared by all rows, whose number is known only once every group has run. */
static bool run_groups(sitting *in, size_t *rows, bool rows_known, failure *why)
{
    size_t total = 0, unseen = 0;
    for (size_t group = 0; group < in->plan->group_count; group++) {
        total += rows[group];
        unseen += !rows_known && in->plan->groups[group].compared &&
                  in->plan->cases[in->plan->groups[group].leader].selected;
    }
    for (size_t group = 0; group < in->plan->group_count; group++) {
        CLEANUP(free_players) contest game = contest_of_group(in, group);
        if (!game.count)
            continue;
        unseen -= unseen && in->plan->groups[group].compared;
        game.other_rows = total - rows[group];
        game.unseen_groups = unseen + in->plan->groups_elsewhere;
        if (needs_running(&game) && !run_group(&game, why))
            return false;
        rows[group] = isnan(game.gate_margin) ? 0 : count_deciding_rows(&game);
        total = game.other_rows + rows[group];
    }
    return true;
}

bool sweep_run(sitting *in, failure *why)
{
    AUTO_FREE player *selected = NEW(player, in->plan->case_count);
    size_t count = 0;
    for (size_t i = 0; i < in->plan->case_count; i++)
        if (in->plan->cases[i].selected)
            selected[count++] = player_of(&in->cases[i]);
    AUTO_FREE size_t *rows = NEW(size_t, in->plan->group_count);
    sweep_survey(in);
    return sitting_publish_plan(in, why) && sitting_publish(in, selected, count, why) &&
           run_groups(in, rows, false, why) &&
           (isnan(in->options.gate_margin) || run_groups(in, rows, true, why));
}
