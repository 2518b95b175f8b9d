#include "judge/ab.h"

#include <math.h>

#define COLD_LOSS 0.04
#define SURVIVING_SHARE 0.8
enum { FEWEST_TO_TELL_COLD = 3, ROUNDS_REPLAYED = 30 };

/* The rounds in the form that the statistics take. */
typedef struct sample {
    const round_pair *rounds;
    size_t n;
    double *a, *b, *differences;
    bool both_orders;
} sample;

static sample sample_of(const round_pair *rounds, size_t n)
{
    sample taken = {rounds, n, NEW(double, n), NEW(double, n), NEW(double, n)};
    for (size_t i = 0; i < n; i++) {
        taken.a[i] = rounds[i].a;
        taken.b[i] = rounds[i].b;
        taken.differences[i] = log(rounds[i].b / rounds[i].a);
        taken.both_orders |= rounds[i].b_first != rounds[0].b_first;
    }
    return taken;
}

static void sample_free(sample *taken)
{
    free(taken->a);
    free(taken->b);
    free(taken->differences);
}

static bool is_cold(const round_pair *rounds, size_t n, const ab_rules *rules)
{
    double sign = rules->lower_is_better ? -1 : 1, gain_a = INFINITY, gain_b = INFINITY;
    for (size_t i = 1; i < n; i++) {
        gain_a = fmin(gain_a, sign * log(rounds[i].a / rounds[0].a));
        gain_b = fmin(gain_b, sign * log(rounds[i].b / rounds[0].b));
    }
    return rules->may_be_cold && n >= FEWEST_TO_TELL_COLD && fmax(gain_a, gain_b) > COLD_LOSS;
}

/* Whether most of the difference is left where its line over the exposure meets exposure 0. */
static bool survives_carry_over(const sample *taken, double sign)
{
    size_t n = taken->n;
    AUTO_FREE double *x = NEW(double, n), *d = NEW(double, n);
    for (size_t i = 0; i < n; i++)
        d[i] = fabs(taken->differences[i]);
    double cap = 2 * stats_median(d, n);
    for (size_t i = 0; i < n; i++) {
        x[i] = taken->rounds[i].exposure;
        d[i] = fmax(-cap, fmin(cap, sign * taken->differences[i]));
    }
    summary of_x = stats_moments(x, n), of_d = stats_moments(d, n);
    if (of_x.variance == 0)
        return of_x.mean == 0;
    double slope = 0;
    for (size_t i = 0; i < n; i++)
        slope += (x[i] - of_x.mean) * (d[i] - of_d.mean) / (of_x.variance * (of_x.n - 1));
    return of_d.mean - slope * of_x.mean > SURVIVING_SHARE * of_d.mean;
}

/* From the worst pairing of any two runs to the best, and a guard beyond. */
static interval narrow_to_gap(interval ratio, const sample *taken, const ab_rules *rules)
{
    size_t n = taken->n, first = stats_fewest_rounds(rules->alpha);
    if (!rules->wide_gaps || n + taken->both_orders < first ||
        n >= stats_rounds_for_signs(rules->alpha))
        return ratio;
    double least_a = INFINITY, most_a = 0, least_b = INFINITY, most_b = 0;
    for (size_t i = 0; i < n; i++) {
        least_a = fmin(least_a, taken->a[i]);
        most_a = fmax(most_a, taken->a[i]);
        least_b = fmin(least_b, taken->b[i]);
        most_b = fmax(most_b, taken->b[i]);
    }
    double base = taken->both_orders ? 0.05 / pow(2, (double)(n + 1 - first)) : 0.25;
    double guard = base * sqrt(1 + fmax(0, log(0.05 / rules->alpha))) +
                   (log(most_a / least_a) + log(most_b / least_b)) / 4;
    double rounding = stats_rounding(rules->step, stats_summary(taken->a, n).mean) +
                      stats_rounding(rules->step, stats_summary(taken->b, n).mean);
    ratio.low = fmax(ratio.low, fmin(log(least_b / most_a) - guard, ratio.estimate - rounding));
    ratio.high = fmin(ratio.high, fmax(log(most_b / least_a) + guard, ratio.estimate + rounding));
    return ratio;
}

/* *suspect says whether carry-over may be all that would keep the interval clear of 0. */
static interval bound(const sample *taken, const ab_rules *rules, bool check, bool *suspect)
{
    interval ratio =
        stats_paired(taken->a, taken->b, taken->n, taken->both_orders, rules->step, rules->alpha);
    bool doubted = check && (ratio.low > 0 || ratio.high < 0) &&
                   !survives_carry_over(taken, ratio.low > 0 ? 1 : -1);
    if (doubted) {
        ratio.low = fmin(ratio.low, 0);
        ratio.high = fmax(ratio.high, 0);
    }
    ratio = narrow_to_gap(ratio, taken, rules);
    *suspect = doubted && stats_verdict(ratio, rules->margin) == VERDICT_INCONCLUSIVE;
    return ratio;
}

static ab_result judge_all(const round_pair *rounds, size_t n, const ab_rules *rules)
{
    ab_result result = {.cold = is_cold(rounds, n, rules)};
    CLEANUP(sample_free) sample taken = sample_of(rounds + result.cold, n - result.cold);
    result.speedup = bound(&taken, rules, rules->checks_carry_over, &result.carry_over);
    return result;
}

/* Suspicion lasts, since the rounds since then had lead-ins. Replaying finds it without a record.
 */
static bool was_suspected(const round_pair *rounds, size_t n, const ab_rules *rules)
{
    for (size_t had = stats_fewest_rounds(rules->alpha); had < n && had <= ROUNDS_REPLAYED; had++) {
        bool led_in = true;
        for (size_t later = had; later < n; later++)
            led_in &= rounds[later].balanced;
        if (led_in && judge_all(rounds, had, rules).carry_over)
            return true;
    }
    return false;
}

static interval judge_balanced(const round_pair *rounds, size_t n, const ab_rules *rules)
{
    AUTO_FREE round_pair *balanced = NEW(round_pair, n);
    size_t count = 0;
    for (size_t i = 0; i < n; i++)
        if (rounds[i].balanced)
            balanced[count++] = rounds[i];
    CLEANUP(sample_free) sample taken = sample_of(count ? balanced : rounds, count ? count : n);
    bool unused;
    interval ratio = bound(&taken, rules, false, &unused);
    return count ? ratio : (interval){ratio.estimate, -INFINITY, INFINITY};
}

ab_result ab_judge(const round_pair *rounds, size_t count, const ab_rules *rules)
{
    ab_result result = judge_all(rounds, count, rules);
    if (result.carry_over || (rules->checks_carry_over && was_suspected(rounds, count, rules)))
        result = (ab_result){judge_balanced(rounds, count, rules), .carry_over = true};
    if (rules->lower_is_better)
        result.speedup = stats_invert(result.speedup);
    return result;
}

bool ab_counts(const ab_result *result, const round_pair *rounds, size_t index)
{
    return result->carry_over ? rounds[index].balanced : index > 0 || !result->cold;
}
