#include "judge/group.h"

#include "base/units.h"
#include "judge/exact.h"

#include <math.h>

enum { FEWEST_GATE_ROUNDS = 8, FEWEST_PROCESSES = 4 };

group_rules group_rules_read(const json_t *settings, double gate_margin)
{
    return (group_rules){
        .alpha = value_get_number(settings, "alpha", DEFAULT_ALPHA),
        .margin = value_get_number(settings, "margin", DEFAULT_MARGIN),
        .gate_margin = gate_margin,
        .automatic = value_get_flag(settings, "automatic"),
        .has_budget = value_get_flag(settings, "budget"),
        .most_rounds = value_get_integer(settings, "most_rounds"),
        .drift = ASSUMED_DRIFT,
        .drift_df = ASSUMED_DRIFT_DF,
    };
}

static const run_schedule *schedule_of(const comparison *pair, size_t index, int side)
{
    return &pair->points[2 * index + side]->origin->schedule;
}

/* The newest round says by which method a comparison goes, so what 1.0 finished stays finished. */
static bool has_second_method(const comparison *pair)
{
    return pair->pair_count && schedule_of(pair, pair->pair_count - 1, 1)->method >= 2;
}

static void judge_rounds(comparison *pair, const group_rules *rules)
{
    bool second = has_second_method(pair);
    ab_rules of_pair = {
        pairing_step(pair),
        pair->alpha,
        pair->margin,
        measurements_lower_is_better(pair->a),
        .wide_gaps = second,
        .may_be_cold =
            second && (schedule_of(pair, 0, 0)->unwarmed || schedule_of(pair, 0, 1)->unwarmed),
        .checks_carry_over = second && !rules->ignores_carry_over,
    };
    ab_result result = ab_judge(pair->pairs, pair->pair_count, &of_pair);
    pair->speedup = result.speedup;
    pair->cold = result.cold;
    pair->carry_over = result.carry_over;
}

static summary summarise_repetitions(const point *one)
{
    const figure *own = one->figure;
    bool positive = own->samples && own->n > 1;
    for (size_t i = 0; positive && i < own->n; i++)
        positive = own->samples[i] > 0;
    if (positive)
        return stats_summary(own->samples, own->n);
    return stats_summary_of_row(fmax(1, (double)own->n), one->value,
                                own->n > 1 && !isnan(own->stddev) ? own->stddev : 0);
}

/* A process is one observation. Too few of them say nothing of the spread, so their repetitions
 * stand in; what those miss is what the drift allows for. */
static summary summarise(const measurements *metric)
{
    summary pooled = {0};
    EACH_OF (const point, one, metric->points, metric->count)
        if (one->value > 0)
            pooled = stats_pool(pooled, metric->count < FEWEST_PROCESSES
                                            ? summarise_repetitions(one)
                                            : (summary){1, log(one->value), 0});
    return pooled;
}

static void judge_unpaired(comparison *pair, const group_rules *rules)
{
    summary a = summarise(pair->a), b = summarise(pair->b);
    interval ratio =
        stats_unpaired(a, b, pairing_step(pair), pair->alpha, rules->drift, rules->drift_df);
    if (a.n == 0 || b.n == 0)
        ratio.estimate = NAN;
    pair->speedup = measurements_lower_is_better(pair->a) ? stats_invert(ratio) : ratio;
}

/* An import may have one, and so may runs that were stored while another metric was compared. */
static bool has_zero(const measurements *metric)
{
    EACH_OF (const point, one, metric->points, metric->count)
        if (one->value <= 0 && one->origin->status == BFW_OK)
            return true;
    return false;
}

/* Without its zeros, a side seems higher than it is. */
static void allow_for_zeros(comparison *pair)
{
    bool lower = measurements_lower_is_better(pair->a);
    bool may_be_worse = has_zero(lower ? pair->a : pair->b),
         may_be_better = has_zero(lower ? pair->b : pair->a);
    pair->speedup.low = may_be_worse ? -INFINITY : pair->speedup.low;
    pair->speedup.high = may_be_better ? INFINITY : pair->speedup.high;
    pair->lacks_zeros = may_be_worse || may_be_better;
}

static bool ended_by_budget(const comparison_list *pairs)
{
    EACH_COMPARISON (pair, *pairs)
        for (int side = 0; side < 2 && pair->pair_count; side++)
            if (schedule_of(pair, pair->pair_count - 1, side)->over_budget)
                return true;
    return false;
}

/* A loss in only some of the runs is easily missed by a few rounds. */
static bool is_too_early_to_pass(const comparison *pair, const group_rules *rules)
{
    if (!pair->paired || pairing_is_exact(pair) || pair->pair_count >= rules->most_rounds)
        return false;
    if (!has_second_method(pair))
        return !rules->automatic && !rules->has_budget;
    return !rules->automatic || pair->rounds < FEWEST_GATE_ROUNDS;
}

static bool measure_the_same(const measurements *a, const measurements *b)
{
    return units_agree(a->unit, b->unit) &&
           measurements_lower_is_better(a) == measurements_lower_is_better(b);
}

static void judge_one(comparison *pair, const group_rules *rules)
{
    pair->quality = exact_quality(pair);
    if (!measure_the_same(pair->a, pair->b)) {
        pair->speedup = (interval){NAN, -INFINITY, INFINITY};
        pair->verdict = VERDICT_INCONCLUSIVE;
        pair->gate = GATE_INCONCLUSIVE;
    } else if (pairing_is_exact(pair)) {
        exact_judge(pair);
    } else {
        (pair->paired ? judge_rounds : judge_unpaired)(pair, rules);
        allow_for_zeros(pair);
        pair->verdict = stats_verdict(pair->speedup, pair->margin);
        pair->gate = stats_gate(pair->speedup, pair->margin);
    }
    pair->rounds = 0;
    for (size_t i = 0; i < pair->pair_count; i++)
        if (pairing_counts(pair, i)) {
            pair->rounds++;
            pair->points[2 * i]->compared = pair->points[2 * i + 1]->compared = true;
        }
}

void judge_group(comparison_list *pairs, const group_rules *rules)
{
    bool gated = !isnan(rules->gate_margin), out_of_time = ended_by_budget(pairs);
    EACH_COMPARISON (pair, *pairs) {
        size_t sharing = gated && pair->deciding && rules->gate_rows
                             ? rules->gate_rows
                             : pairs->count + rules->other_rows;
        pair->alpha = rules->alpha / (double)sharing;
        pair->margin = gated ? rules->gate_margin : rules->margin;
        pair->gated = gated;
        judge_one(pair, rules);
        pair->too_early =
            gated && pair->gate == GATE_PASS && !out_of_time && is_too_early_to_pass(pair, rules);
        if (pair->too_early)
            pair->gate = GATE_INCONCLUSIVE;
    }
}
