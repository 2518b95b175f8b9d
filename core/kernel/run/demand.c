#include "run/demand.h"

#include "base/clock.h"
#include "base/status.h"
#include "judge/pairing.h"

#include <math.h>

enum { USUAL_ROUNDS = 7, LONE_ROUNDS = 4, JUDGED_EVERY_ROUND_UNTIL = 200 };
#define DISPLAY_PERIOD_S 2.0

static const run *leaving_run(const subject *member)
{
    const run *cause;
    series_standing(&member->take.runs, &cause);
    return cause;
}

static bool is_ready(const subject *member, outlook assumed)
{
    const run *cause;
    if (assumed == OUTLOOK_ELSEWHERE && series_standing(&member->take.runs, &cause) == BFW_SKIPPED)
        return false;
    return member->status == BFW_OK || (member->status == BFW_PENDING && assumed != OUTLOOK_NOW);
}

bool demand_is_available(const demand *state, const subject *member)
{
    const sitting *in = state->in;
    const run_list *runs = &member->take.runs;
    const run *last = runs->count ? &runs->items[runs->count - 1] : NULL;
    if (!is_ready(member, state->rules->outlook) || member->left)
        return false;
    if (!last || (last->status != BFW_OOM && last->status != BFW_TIMEOUT))
        return true;
    double limit_s = in->plan->settings.measure.timeout_s;
    bool more_time = last->status == BFW_TIMEOUT && last->limit_s > 0 &&
                     (limit_s == 0 || limit_s > last->limit_s);
    return more_time || (in->options.retry && last->stamp < in->options.as_of);
}

/* The rounds that a take has had. A failure uses one up, unless the case left because of it. */
static json_t *rounds_had(const subject *member)
{
    const run_list *runs = &member->take.runs;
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
static json_t *sitting_spans(const contest *rules)
{
    json_t *spans = json_object();
    for (size_t m = 0; m < rules->count && rules->measure.budget_s > 0; m++)
        for (size_t i = 0; i < rules->members[m]->take.runs.count; i++) {
            const run *one = &rules->members[m]->take.runs.items[i];
            json_t *span = value_map_at(spans, one->sitting.hex);
            double end = (double)one->stamp / 1e6;
            value_set(span, "start",
                      value_number(fmin(value_get_number(span, "start", NAN), end - one->wall_s)));
            value_set(span, "end", value_number(fmax(value_get_number(span, "end", NAN), end)));
        }
    return spans;
}

static double time_spent(const subject *member, const json_t *spans)
{
    double seconds = 0;
    const run_list *runs = &member->take.runs;
    for (size_t i = 0; i < runs->count; i++)
        if (!i || !text_equal(runs->items[i].sitting.hex, runs->items[i - 1].sitting.hex)) {
            const json_t *span = value_get(spans, runs->items[i].sitting.hex);
            seconds += value_get_number(span, "end", 0) - value_get_number(span, "start", 0);
        }
    return seconds;
}

static bool is_decided(const contest *rules, const comparison *pair)
{
    double precision = rules->measure.precision;
    if (precision > 0 && !((pair->speedup.high - pair->speedup.low) / 2 < log1p(precision)))
        return false;
    return isnan(rules->gate_margin)
               ? pair->verdict != VERDICT_INCONCLUSIVE
               : stats_gate(pair->speedup, rules->gate_margin) != GATE_INCONCLUSIVE;
}

static void show_verdicts(demand *state, const comparison_list *pairs)
{
    buffer line = {0};
    for (size_t i = 0; i < pairs->count && line.length < 300; i++) {
        const comparison *pair = &pairs->items[i];
        AUTO_FREE char *labels = value_show_pairs(pair->labels);
        const char *variant =
            state->in->plan->cases[state->rules->members[pair->variant]->index].variant;
        buffer_separate(&line, "; ");
        buffer_format(&line, "%s%s%s %.2f %s", text_or(variant, "rival"), *labels ? " " : "",
                      labels, exp(pair->speedup.estimate), verdict_name(pair->verdict));
    }
    free(state->in->progress.verdicts);
    state->in->progress.verdicts = line.data;
}

static void judge_variants(demand *state, const series_set *figures)
{
    contest *rules = state->rules;
    const bench_case *leader = &state->in->plan->cases[rules->members[0]->index];
    const compare_settings *compare = &state->in->plan->settings.compare;
    AUTO_COMPARISONS comparison_list pairs = {0};
    for (size_t m = 1; m < rules->count; m++) {
        size_t before = pairs.count;
        pairing_add(&pairs, 0, &figures[0], m, &figures[m], leader->metric, leader->labels);
        /* With nothing in common after several rounds, more will not help. */
        state->tallies[m].decided =
            pairs.count > before || state->tallies[m].shared_rounds >= LONE_ROUNDS;
    }
    rules->deciding_rows = pairing_count_deciding(&pairs);
    bool gated = !isnan(rules->gate_margin);
    size_t gate_rows = rules->other_rows + rules->deciding_rows * (1 + rules->unseen_groups);
    for (size_t i = 0; i < pairs.count; i++) {
        comparison *pair = &pairs.items[i];
        size_t sharing = gated && pair->deciding ? gate_rows : pairs.count;
        pairing_judge(pair, compare->alpha / (double)sharing,
                      gated ? rules->gate_margin : compare->margin);
        if (pair->deciding && !is_decided(rules, pair))
            state->tallies[pair->variant].decided = false;
    }
    for (size_t i = 0; i < pairs.count && gated; i++)
        if (pairs.items[i].deciding &&
            stats_gate(pairs.items[i].speedup, rules->gate_margin) == GATE_FAIL)
            state->tallies[pairs.items[i].variant].decided = true;
    show_verdicts(state, &pairs);
}

/* A case that is compared with nothing stops at the asked precision, or after a few rounds. */
static bool is_precise(const demand *state, size_t m, const series_set *figures)
{
    const bench_case *planned = &state->in->plan->cases[state->rules->members[m]->index];
    double precision = state->rules->measure.precision;
    bool precise = state->tallies[m].own_rounds >= LONE_ROUNDS;
    for (size_t i = 0; i < figures->count && precision > 0; i++) {
        const measurements *metric = series_metric(&figures->items[i], planned->metric);
        if (!metric || !series_matches(figures->items[i].labels, planned->labels))
            continue;
        AUTO_FREE double *values = measurements_values(metric);
        interval own = stats_single(values, metric->count, metric->step,
                                    state->in->plan->settings.compare.alpha);
        precise &= !(own.high - own.estimate >= log1p(precision));
    }
    return precise;
}

static bool is_paired(const demand *state, size_t m)
{
    const contest *rules = state->rules;
    if (!rules->compared || !demand_is_available(state, rules->members[0]))
        return false;
    for (size_t other = 1; other < rules->count && !m; other++)
        if (demand_is_available(state, rules->members[other]) &&
            !(state->tallies[other].returning && !state->tallies[other].shared_rounds))
            return true;
    return m > 0;
}

static void judge(demand *state)
{
    const contest *rules = state->rules;
    AUTO_FREE series_set *figures = NEW(series_set, rules->count);
    for (size_t m = 0; m < rules->count; m++)
        figures[m] = series_collect(&rules->members[m]->take.runs,
                                    state->in->plan->cases[rules->members[m]->index].metric);
    if (rules->compared)
        judge_variants(state, figures);
    for (size_t m = 0; m < rules->count; m++) {
        if (!is_paired(state, m))
            state->tallies[m].decided = is_precise(state, m, &figures[m]);
        series_set_free(&figures[m]);
    }
    state->judged_when = clock_steady();
}

void demand_open(demand *out, sitting *in, contest *rules)
{
    *out = (demand){in, rules, NEW(tally, rules->count), .judged_when = clock_steady()};
    AUTO_JSON json_t *of_first = rounds_had(rules->members[0]), *spans = sitting_spans(rules);
    for (size_t m = 0; m < rules->count; m++) {
        const subject *member = rules->members[m];
        AUTO_JSON json_t *own = rounds_had(member);
        tally *count = &out->tallies[m];
        *count = (tally){json_object_size(own), 0, time_spent(member, spans),
                         leaving_run(member) != NULL};
        EACH_MEMBER (round, unused, own)
            count->shared_rounds += value_get(of_first, round) != NULL;
        for (size_t i = 0; i < member->take.runs.count; i++)
            if (member->take.runs.items[i].round > out->last_round)
                out->last_round = member->take.runs.items[i].round;
    }
    text_assign(&in->progress.verdicts, NULL);
    if (!rules->measure.rounds || !isnan(rules->gate_margin))
        judge(out);
}

static size_t rounds_wanted(const demand *state, size_t m)
{
    const measure_settings *measure = &state->rules->measure;
    const tally *count = &state->tallies[m];
    bool paired = is_paired(state, m);
    size_t had = paired ? count->shared_rounds : count->own_rounds;
    size_t limit = measure->rounds ? measure->rounds : measure->max_rounds,
           usual = paired ? USUAL_ROUNDS : LONE_ROUNDS;
    double spent_s = count->spent_s + (state->began ? clock_steady() - state->began : 0);
    if (!demand_is_available(state, state->rules->members[m]))
        return 0;
    if ((paired && !m) || had >= limit ||
        (had && measure->budget_s > 0 && spent_s >= measure->budget_s) ||
        (!measure->rounds && count->decided))
        return count->returning;
    return measure->rounds || limit < usual ? limit - had : had < usual ? usual - had : 1;
}

size_t demand_next(demand *state, subject **players)
{
    const contest *rules = state->rules;
    AUTO_FREE size_t *wanted = NEW(size_t, rules->count);
    size_t count = 0;
    for (size_t m = 0; m < rules->count; m++) {
        wanted[m] = rounds_wanted(state, m);
        if (m && is_paired(state, m) && wanted[m] > wanted[0])
            wanted[0] = wanted[m];
    }
    for (size_t m = 0; m < rules->count; m++) {
        subject *member = rules->members[m];
        size_t warmups = (size_t)rules->measure.warmup > member->warmups
                             ? rules->measure.warmup - member->warmups
                             : 0;
        sitting_expect(state->in, member, wanted[m] ? wanted[m] + warmups : 0);
        if (wanted[m])
            players[count++] = member;
    }
    return count;
}

static bool ran_in(const subject *member, const char *round_id)
{
    const run_list *runs = &member->take.runs;
    return runs->count && runs->items[runs->count - 1].role == ROLE_MEASURED &&
           text_equal(runs->items[runs->count - 1].round_id.hex, round_id);
}

void demand_count_round(demand *state, const char *round_id)
{
    const contest *rules = state->rules;
    size_t most = 0;
    for (size_t m = 0; m < rules->count; m++) {
        tally *count = &state->tallies[m];
        if (ran_in(rules->members[m], round_id)) {
            count->own_rounds++;
            count->shared_rounds += ran_in(rules->members[0], round_id);
            count->returning = false;
        }
        most = count->own_rounds > most ? count->own_rounds : most;
    }
    /* The intervals hold however seldom they are looked at, so long contests look less often. */
    bool due = most < JUDGED_EVERY_ROUND_UNTIL || most >= state->judged_at + most / 20;
    if (due && (!rules->measure.rounds ||
                (rules->compared && clock_steady() - state->judged_when > DISPLAY_PERIOD_S))) {
        judge(state);
        state->judged_at = most;
    }
}

void demand_free(demand *state)
{
    free(state->tallies);
}
