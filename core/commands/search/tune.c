#include "search/tune.h"

#include "base/words.h"
#include "judge/pairing.h"
#include "run/prepare.h"
#include "run/rounds.h"
#include "run/takes.h"
#include "search/pasteable.h"
#include "search/search.h"

#include <math.h>

enum { MOST_FINALISTS = 3 };
enum { MOST_ROUNDS = 40 }; /* a million entrants take 35 */

typedef struct entrant {
    case_state *member;
    double logs[MOST_ROUNDS], score;
    double coverage;  /* how much of the aim its last run measured */
    identifier tests; /* which series that was */
} entrant;

typedef struct race {
    sitting *in;
    case_state **members;
    player *players; /* the same, with their takes of the race */
    size_t count;
    identifier scope;
    entrant *field; /* the survivors first, best first */
    size_t survivors, ranked;
    json_t *finding;
    bool starts_again;
} race;

bool tune_check(const plan *in, const json_t *over, failure *why)
{
    EACH_ITEM (axis, over)
        if (!value_has_text(in->matrix.axis_names, json_string_value(axis)))
            return words_unknown(why, "--over", "axis", json_string_value(axis),
                                 in->matrix.axis_names);
    bool varies = false;
    const bench_case *first = NULL;
    for (const bench_case *member = in->cases; member < in->cases + in->case_count; member++) {
        if (!member->selected)
            continue;
        first = first ? first : member;
        varies |= !over && member != first;
        EACH_ITEM (axis, over) {
            const json_t *a = value_get(first->axes, json_string_value(axis)),
                         *b = value_get(member->axes, json_string_value(axis));
            varies |= a != b && !json_equal(a, b);
        }
        if (!member->skip_reason && !value_get(plan_metric(in, member, member->metric), "better"))
            return FAIL(why,
                        "%s has no metric that is better when higher or lower; set compare.metric",
                        in->file.path);
    }
    return varies || FAIL(why,
                          "there is nothing to tune: %s only one value; give an axis several, as "
                          "in --set AXIS=a,b",
                          over ? "the axes of --over have" : "every axis has");
}

/* The mean log speed over the series that decide, NaN if there are none; and which those are. */
static void read_run(entrant *one, size_t round, const bench_case *planned, const run *ran)
{
    AUTO_SERIES series_set figures =
        series_collect(&(run_list){(run *)ran, ran && ran->status == BFW_OK}, planned->metric);
    AUTO_JSON json_t *tests = json_object();
    double sum = 0;
    bool aimed = false;
    for (size_t i = 0; i < figures.count; i++) {
        const measurements *metric = series_metric(&figures.items[i], planned->metric);
        if (!metric || !series_decides(&figures, &figures.items[i], planned->labels))
            continue;
        sum += log(metric->points[0].value) * (measurements_lower_is_better(metric) ? -1 : 1);
        aimed = series_matches(figures.items[i].labels, planned->labels);
        value_set(tests, identifier_of_value(figures.items[i].labels).hex, NULL);
    }
    one->logs[round] = sum / (double)json_object_size(tests);
    one->coverage = (double)json_object_size(tests) * (aimed ? 1 : 1e-6);
    one->tests = identifier_of_value(tests);
}

static const run *run_in_round(const case_state *member, const char *round_id)
{
    for (size_t i = 0; i < member->take.runs.count; i++) {
        const run *one = &member->take.runs.items[i];
        if (one->role == ROLE_MEASURED && text_equal(one->round_id.hex, round_id))
            return one;
    }
    return NULL;
}

static bool has_dropped_out(const case_state *member, int64_t round)
{
    const run_list *runs = &member->take.runs;
    return member->status != BFW_OK || (runs->count && runs->items[runs->count - 1].decisive &&
                                        runs->items[runs->count - 1].round <= round);
}

/* A stored round in which every survivor ran or dropped out. A broken one is run anew. */
static bool find_whole_round(const race *state, int64_t number, identifier *id)
{
    const case_state *first = NULL;
    for (size_t i = 0; i < state->survivors && !first; i++)
        first = has_dropped_out(state->field[i].member, number) ? NULL : state->field[i].member;
    *id = identifier_from(NULL);
    for (size_t r = 0; first && r < first->take.runs.count; r++) {
        *id = first->take.runs.items[r].round_id;
        bool whole = first->take.runs.items[r].round == number && *id->hex;
        for (size_t i = 0; i < state->survivors && whole; i++)
            whole = run_in_round(state->field[i].member, id->hex) ||
                    has_dropped_out(state->field[i].member, number);
        if (whole)
            return true;
    }
    return !first;
}

static bool get_round(race *state, int64_t number, identifier *id, failure *why)
{
    if (find_whole_round(state, number, id))
        return true;
    AUTO_FREE player *players = NEW(player, state->survivors);
    size_t count = 0;
    for (size_t i = 0; i < state->survivors; i++)
        if (!has_dropped_out(state->field[i].member, number))
            players[count++] = player_of(state->field[i].member);
    if (!rounds_get_ready(state->in, players, count, why))
        return false;
    if (find_whole_round(state, number, id))
        return true;
    round_plan round = rounds_plan(&state->in->plan->settings.measure, number);
    round.one_strike = true;
    *id = round.id;
    return rounds_play(state->in, players, count, &round, why);
}

static int best_first(const void *left, const void *right)
{
    const entrant *a = left, *b = right;
    return a->score != b->score ? (a->score < b->score) - (a->score > b->score)
                                : (a->member > b->member) - (a->member < b->member);
}

static void score_round(race *state, size_t round, const char *round_id)
{
    size_t kept = 0;
    double fullest = 0;
    for (entrant *one = state->field; one < state->field + state->survivors; one++) {
        read_run(one, round, &state->in->plan->cases[one->member->index],
                 run_in_round(one->member, round_id));
        fullest = fmax(fullest, one->coverage);
    }
    /* Leaving a slow test out must not win the race. */
    for (const entrant *one = state->field; one < state->field + state->survivors; one++) {
        if (isfinite(one->logs[round]) && one->coverage == fullest)
            state->field[kept++] = *one;
        if (isfinite(one->logs[round]) &&
            (one->coverage < fullest || !text_equal(one->tests.hex, state->field[0].tests.hex)))
            value_set(state->finding, "mixed", json_true());
    }
    /* Those who were cut earlier move up, in case a runner-up is wanted. */
    memmove(state->field + kept, state->field + state->survivors,
            (state->ranked - state->survivors) * sizeof(entrant));
    state->ranked -= state->survivors - kept;
    state->survivors = kept;
    AUTO_FREE const double **logs = NEW(const double *, kept);
    AUTO_FREE double *scores = NEW(double, kept);
    for (size_t i = 0; i < kept; i++)
        logs[i] = state->field[i].logs;
    search_race_scores(logs, kept, round + 1, scores);
    for (size_t i = 0; i < kept; i++)
        state->field[i].score = scores[i];
    qsort(state->field, kept, sizeof(entrant), best_first);

    json_t *entries = json_array();
    for (const entrant *one = state->field; one < state->field + kept; one++) {
        const bench_case *planned = &state->in->plan->cases[one->member->index];
        bool lower = text_equal(
            value_get_text(plan_metric(state->in->plan, planned, planned->metric), "better"),
            "lower");
        value_push(entries,
                   json_pack("{s:I, s:o, s:o}", "case", (json_int_t)one->member->index, "value",
                             value_number(exp(lower ? -one->logs[round] : one->logs[round])),
                             "score", value_number(one->score)));
    }
    value_push(value_list_at(state->finding, "race"), entries);
}

static void expect_rounds(race *state, size_t entrants, size_t from_round)
{
    for (size_t i = 0; i < state->ranked; i++) {
        size_t runs = 0;
        for (size_t round = from_round;
             i < state->survivors && i < search_race_size(entrants, round); round++)
            runs++;
        progress_expect(state->in->progress, state->field[i].member->index, runs);
    }
}

static bool run_race(race *state, failure *why)
{
    size_t entrants = state->survivors;
    for (size_t round = 0; state->survivors > (round ? 1 : 0) && search_race_size(entrants, round);
         round++) {
        if (state->survivors > search_race_size(entrants, round))
            state->survivors = search_race_size(entrants, round);
        expect_rounds(state, entrants, round);
        identifier id;
        if (!get_round(state, (int64_t)round + 1, &id, why))
            return false;
        score_round(state, round, id.hex);
        entrants = round ? entrants : state->survivors;
    }
    for (size_t i = 0; i < state->count; i++) {
        progress_expect(state->in->progress, state->members[i]->index, 0);
        state->members[i]->finished = true;
    }
    return true;
}

static case_state *choose_baseline(const race *state)
{
    case_state *chosen = NULL;
    bool named = state->in->plan->settings.compare.baseline != NULL;
    for (size_t i = 0; i < state->count; i++) {
        case_state *member = state->members[i];
        bool better = !chosen || (named && state->in->plan->cases[member->index].baseline &&
                                  !state->in->plan->cases[chosen->index].baseline);
        if (better && !has_dropped_out(member, INT64_MAX))
            chosen = member;
    }
    return chosen;
}

/* The race only picks. A rival that the fresh rounds show to be faster takes the pick's place. */
static void promote_faster(const contest *game)
{
    player *finalists = game->players;
    const bench_case *planned = finalists[0].state->planned;
    series_set figures[MOST_FINALISTS] = {0};
    AUTO_COMPARISONS comparison_list pairs = {0};
    for (size_t i = 0; i < game->count; i++) {
        figures[i] = series_collect(&finalists[i].take->runs, planned->metric);
        if (i)
            pairing_add(&pairs, 0, &figures[0], i, &figures[i], planned->metric, planned->labels);
    }
    group_rules rules = contest_rules(game);
    judge_group(&pairs, &rules);
    const run_list *of_pick = &finalists[0].take->runs;
    size_t best =
        game->count > 1 && (finalists[0].state->status != BFW_OK ||
                            (of_pick->count && of_pick->items[of_pick->count - 1].decisive));
    double best_gain = 0;
    for (size_t i = 0; i < game->count; i++) {
        double gain = 0;
        bool faster = false;
        EACH_COMPARISON (pair, pairs)
            if (pair->variant == i && pair->deciding) {
                gain += pair->speedup.estimate;
                faster |= pair->verdict == VERDICT_FASTER;
            }
        if (faster && gain > best_gain) {
            best = i;
            best_gain = gain;
        }
        series_set_free(&figures[i]);
    }
    player pick = finalists[0];
    finalists[0] = finalists[best];
    finalists[best] = pick;
}

static bool confirm(race *state, failure *why)
{
    sitting *in = state->in;
    take takes[MOST_FINALISTS] = {0};
    player finalists[MOST_FINALISTS] = {{state->field[0].member}};
    case_state *baseline = choose_baseline(state);
    size_t count = 1;
    if (state->ranked > 1)
        finalists[count++].state = state->field[1].member;
    if (baseline && baseline != finalists[0].state && baseline != finalists[1].state)
        finalists[count++].state = baseline;
    for (size_t i = 0; i < count; i++) {
        finalists[i].take = &takes[i];
        takes_attach(in, finalists[i], TAKE_CONFIRMATION, state->scope);
        if (state->starts_again)
            takes_drop_older(in, finalists[i]);
    }
    contest game = contest_of(in, finalists, count, true);
    if (!value_get(value_get(in->plan->settings.checked, "measure"), "rounds"))
        game.measure.rounds = 0;
    in->progress->open_ended = true;
    bool going = count < 2 || rounds_run(&game, why);
    promote_faster(&game);
    EACH_OF (const player, who, &finalists[0], count) {
        value_push(value_list_at(state->finding, "confirmation"),
                   json_pack("{s:I, s:s}", "case", (json_int_t)who->state->index, "take",
                             who->take->id.hex));
        const run *cause;
        int status = series_standing(&who->take->runs, &cause);
        if (cause) {
            case_set_status(who->state, status, cause->reason);
            who->state->log_run = cause->id;
        }
        take_clear(who->take);
    }
    value_set(state->finding, "case", json_integer((json_int_t)finalists[0].state->index));
    value_set(state->finding, "command", pasteable_command(in, finalists[0].state));
    return going;
}

/* Any change of the field or the aim starts a new race, since scores are relative. */
static bool enter(race *state, failure *why)
{
    AUTO_JSON json_t *identity = json_object();
    for (size_t i = 0; i < state->count; i++) {
        case_state *member = state->members[i];
        const bench_case *planned = &state->in->plan->cases[member->index];
        if (!case_settle(state->in, member, why))
            return false;
        if (member->status == BFW_OK) {
            value_set(identity, member->recipe->key.hex,
                      json_pack("[ooo]", takes_first_fingerprint(member->fingerprint),
                                value_text(planned->metric), value_share(planned->labels)));
            state->field[state->survivors++].member = member;
        }
    }
    state->ranked = state->survivors;
    state->scope = identifier_of_value(identity);
    bool lost_one = false;
    for (size_t i = 0; i < state->count; i++) {
        takes_attach(state->in, state->players[i], TAKE_RACE, state->scope);
        lost_one |=
            state->members[i]->status == BFW_OK && has_dropped_out(state->members[i], INT64_MAX);
    }
    /* Nobody can join a race late, so a retry starts it again. */
    state->starts_again = state->in->options.retry && lost_one;
    for (size_t i = 0; i < state->count && state->starts_again; i++)
        takes_drop_older(state->in, state->players[i]);
    return sitting_publish(state->in, state->players, state->count, why);
}

static bool tune_one(sitting *in, const json_t *axes, const json_t *indexes, failure *why)
{
    AUTO_FREE case_state **members = NEW(case_state *, json_array_size(indexes));
    AUTO_FREE entrant *field = NEW(entrant, json_array_size(indexes));
    AUTO_JSON json_t *finding =
        json_pack("{s:O, s:O}", "axes", axes, "over",
                  in->options.over ? in->options.over : in->plan->matrix.axis_names);
    AUTO_FREE player *players = NEW(player, json_array_size(indexes));
    race state = {
        in, members, players, json_array_size(indexes), .field = field, .finding = finding};
    EACH_ITEM (index, indexes) {
        members[index_index] = &in->cases[json_integer_value(index)];
        players[index_index] = player_of(members[index_index]);
    }
    bool going =
        enter(&state, why) && run_race(&state, why) && (!state.ranked || confirm(&state, why));
    return store_check(in->db, why) && sitting_publish(in, players, state.count, why) &&
           sitting_publish_finding(in, axes, finding, why) && going;
}

bool tune_run(sitting *in, failure *why)
{
    AUTO_JSON json_t *races = json_object();
    for (size_t i = 0; i < in->plan->case_count; i++) {
        AUTO_JSON json_t *others =
            value_copy_map(in->options.over ? in->plan->cases[i].axes : NULL);
        EACH_ITEM (axis, in->options.over)
            json_object_del(others, json_string_value(axis));
        if (!in->plan->cases[i].selected)
            continue;
        json_t *one = value_map_at(races, identifier_of_value(others).hex);
        value_set(one, "axes", json_incref(others));
        value_push(value_list_at(one, "cases"), json_integer((json_int_t)i));
    }
    if (!sitting_publish_plan(in, why))
        return false;
    EACH_MEMBER (key, one, races)
        if (!tune_one(in, value_get(one, "axes"), value_get(one, "cases"), why))
            return false;
    return true;
}
