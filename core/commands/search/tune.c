#include "search/tune.h"

#include "base/words.h"
#include "judge/pairing.h"
#include "run/rounds.h"
#include "run/subject.h"
#include "run/takes.h"
#include "search/pasteable.h"
#include "search/search.h"

#include <math.h>

enum { MOST_ROUNDS = 40 }; /* a million entrants take 35 */

typedef struct entrant {
    subject *member;
    double logs[MOST_ROUNDS], score;
    double coverage;  /* how much of the aim its last run measured */
    identifier tests; /* which series that was */
} entrant;

typedef struct race {
    sitting *in;
    subject **members;
    size_t count;
    identifier scope;
    entrant *field; /* the survivors first, best first */
    size_t survivors, ranked;
    json_t *finding;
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
        if (!member->skip_reason &&
            !value_get(plugin_metric(member->recipe.runner, member->recipe.metrics,
                                     text_or(member->metric, "")),
                       "better"))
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

static const run *run_in_round(const subject *member, const char *round_id)
{
    for (size_t i = 0; i < member->take.runs.count; i++) {
        const run *one = &member->take.runs.items[i];
        if (one->role == ROLE_MEASURED && text_equal(one->round_id.hex, round_id))
            return one;
    }
    return NULL;
}

static bool has_dropped_out(const subject *member, int64_t round)
{
    const run_list *runs = &member->take.runs;
    return member->status != BFW_OK || (runs->count && runs->items[runs->count - 1].decisive &&
                                        runs->items[runs->count - 1].round <= round);
}

/* A stored round in which every survivor ran or dropped out. A broken one is run anew. */
static bool find_whole_round(const race *state, int64_t number, identifier *id)
{
    const subject *first = NULL;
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
    AUTO_FREE subject **players = NEW(subject *, state->survivors);
    size_t count = 0;
    for (size_t i = 0; i < state->survivors; i++)
        if (!has_dropped_out(state->field[i].member, number))
            players[count++] = state->field[i].member;
    if (!rounds_get_ready(state->in, players, count, why))
        return false;
    if (find_whole_round(state, number, id))
        return true;
    *id = identifier_random();
    return rounds_play(state->in, players, count, number, *id, true, why);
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
        bool lower =
            text_equal(value_get_text(plugin_metric(planned->recipe.runner, planned->recipe.metrics,
                                                    planned->metric),
                                      "better"),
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
        sitting_expect(state->in, state->field[i].member, runs);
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
        sitting_expect(state->in, state->members[i], 0);
        state->members[i]->finished = true;
    }
    return true;
}

static subject *choose_baseline(const race *state)
{
    subject *chosen = NULL;
    bool named = state->in->plan->settings.compare.baseline != NULL;
    for (size_t i = 0; i < state->count; i++) {
        subject *member = state->members[i];
        bool better = !chosen || (named && state->in->plan->cases[member->index].baseline &&
                                  !state->in->plan->cases[chosen->index].baseline);
        if (better && !has_dropped_out(member, INT64_MAX))
            chosen = member;
    }
    return chosen;
}

/* The race only picks. A rival that the fresh rounds show to be faster takes the pick's place. */
static void promote_faster(const sitting *in, subject **finalists, size_t count)
{
    const bench_case *planned = &in->plan->cases[finalists[0]->index];
    AUTO_SERIES series_set of_pick = series_collect(&finalists[0]->take.runs, planned->metric);
    size_t best = count > 1 && has_dropped_out(finalists[0], INT64_MAX);
    double best_gain = 0;
    for (size_t m = 1; m < count; m++) {
        AUTO_SERIES series_set of_rival = series_collect(&finalists[m]->take.runs, planned->metric);
        AUTO_COMPARISONS comparison_list pairs = {0};
        pairing_add(&pairs, 0, &of_pick, m, &of_rival, planned->metric, planned->labels);
        double gain = 0;
        bool faster = false;
        for (size_t i = 0; i < pairs.count; i++) {
            pairing_judge(&pairs.items[i],
                          in->plan->settings.compare.alpha / (double)(pairs.count * (count - 1)),
                          in->plan->settings.compare.margin);
            gain += pairs.items[i].deciding ? pairs.items[i].speedup.estimate : 0;
            faster |= pairs.items[i].deciding && pairs.items[i].verdict == VERDICT_FASTER;
        }
        if (faster && gain > best_gain) {
            best = m;
            best_gain = gain;
        }
    }
    subject *pick = finalists[0];
    finalists[0] = finalists[best];
    finalists[best] = pick;
}

static bool confirm(race *state, failure *why)
{
    sitting *in = state->in;
    subject *finalists[3] = {state->field[0].member}, *baseline = choose_baseline(state);
    contest rules = {finalists, 1, true, in->plan->settings.measure, NAN};
    if (state->ranked > 1)
        finalists[rules.count++] = state->field[1].member;
    if (baseline && baseline != finalists[0] && baseline != finalists[1])
        finalists[rules.count++] = baseline;
    if (!value_get(value_get(in->plan->settings.checked, "measure"), "rounds"))
        rules.measure.rounds = 0;
    const size_t count = rules.count;
    take raced[LENGTH(finalists)];
    subject *lenders[LENGTH(finalists)] = {0};
    for (size_t m = 0; m < count; m++) {
        lenders[m] = finalists[m];
        raced[m] = finalists[m]->take;
        finalists[m]->take = (take){0};
        takes_attach(in, finalists[m], "confirmation", state->scope);
    }
    in->progress.open_ended = true;
    bool going = count < 2 || rounds_run(in, &rules, why);
    promote_faster(in, finalists, count);
    for (size_t m = 0; m < count; m++)
        value_push(value_list_at(state->finding, "confirmation"),
                   json_pack("{s:I, s:s}", "case", (json_int_t)finalists[m]->index, "take",
                             finalists[m]->take.id.hex));
    for (size_t m = 0; m < count; m++) {
        const run *cause;
        int status = series_standing(&lenders[m]->take.runs, &cause);
        if (cause) {
            subject_fail(lenders[m], status, cause->reason);
            lenders[m]->log_run = cause->id;
        }
        take_free(&lenders[m]->take);
        lenders[m]->take = raced[m];
    }
    value_set(state->finding, "case", json_integer((json_int_t)finalists[0]->index));
    value_set(state->finding, "command", pasteable_command(in, finalists[0]));
    return going;
}

/* Any change of the field or the aim starts a new race, since scores are relative. */
static bool enter(race *state, failure *why)
{
    AUTO_JSON json_t *identity = json_object();
    for (size_t i = 0; i < state->count; i++) {
        subject *member = state->members[i];
        const bench_case *planned = &state->in->plan->cases[member->index];
        if (!subject_settle(state->in, member, why))
            return false;
        if (member->status == BFW_OK) {
            value_set(identity, member->recipe->key.hex,
                      json_pack("[Ooo]", member->fingerprint, value_text(planned->metric),
                                value_share(planned->labels)));
            state->field[state->survivors++].member = member;
        }
    }
    state->ranked = state->survivors;
    state->scope = identifier_of_value(identity);
    bool lost_one = false;
    for (size_t i = 0; i < state->count; i++) {
        takes_attach(state->in, state->members[i], "race", state->scope);
        lost_one |=
            state->members[i]->status == BFW_OK && has_dropped_out(state->members[i], INT64_MAX);
    }
    /* Nobody can join a race late, so a retry starts it again. */
    state->in->options.fresh |= state->in->options.retry && lost_one;
    for (size_t i = 0; i < state->count && lost_one; i++)
        takes_attach(state->in, state->members[i], "race", state->scope);
    return sitting_publish(state->in, state->members, state->count, why);
}

static bool tune_one(sitting *in, const json_t *axes, const json_t *indexes, failure *why)
{
    AUTO_FREE subject **members = NEW(subject *, json_array_size(indexes));
    AUTO_FREE entrant *field = NEW(entrant, json_array_size(indexes));
    AUTO_JSON json_t *finding =
        json_pack("{s:O, s:O}", "axes", axes, "over",
                  in->options.over ? in->options.over : in->plan->matrix.axis_names);
    race state = {in, members, json_array_size(indexes), .field = field, .finding = finding};
    EACH_ITEM (index, indexes)
        members[index_index] = &in->subjects[json_integer_value(index)];
    bool fresh = in->options.fresh, going = enter(&state, why) && run_race(&state, why) &&
                                            (!state.ranked || confirm(&state, why));
    in->options.fresh = fresh;
    return store_check(in->db, why) && sitting_publish(in, members, state.count, why) &&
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
