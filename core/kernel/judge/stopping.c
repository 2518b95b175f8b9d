#include "judge/stopping.h"

#include <math.h>

enum { USUAL_ROUNDS = 7, LONE_ROUNDS = 4 };

bool stopping_is_paired(const stopping_rules *rules, const standing *cases, size_t count,
                        size_t index)
{
    if (!rules->compared || !cases[0].available)
        return false;
    /* A variant that never got as far as a round gives its baseline nothing to wait for. */
    for (size_t other = 1; other < count && index == 0; other++)
        if (cases[other].available && (!cases[other].returning || cases[other].shared_rounds))
            return true;
    return index > 0;
}

static size_t rounds_wanted(const stopping_rules *rules, const standing *own, bool paired)
{
    size_t had = paired ? own->shared_rounds : own->own_rounds;
    size_t limit = rules->rounds ? rules->rounds : rules->max_rounds;
    size_t usual = paired ? USUAL_ROUNDS : LONE_ROUNDS;
    bool out_of_time = had && rules->budget_s > 0 && own->spent_s >= rules->budget_s;
    if (had >= limit || out_of_time || (!rules->rounds && own->decided))
        return 0;
    if (rules->rounds || limit < usual)
        return limit - had;
    return had < usual ? usual - had : 1;
}

void stopping_rounds_wanted(const stopping_rules *rules, const standing *cases, size_t count,
                            size_t *wanted)
{
    for (size_t i = 0; i < count; i++) {
        bool paired = stopping_is_paired(rules, cases, count, i);
        bool follows_variants = paired && i == 0;
        wanted[i] =
            cases[i].available && !follows_variants ? rounds_wanted(rules, &cases[i], paired) : 0;
        if (!wanted[i] && cases[i].available && cases[i].returning)
            wanted[i] = 1;
        if (paired && wanted[i] > wanted[0])
            wanted[0] = wanted[i];
    }
}

static bool is_settled(const comparison *pair, double precision)
{
    if (precision > 0 && !((pair->speedup.high - pair->speedup.low) / 2 < log1p(precision)))
        return false;
    return pair->gated ? pair->gate != GATE_INCONCLUSIVE : pair->verdict != VERDICT_INCONCLUSIVE;
}

bool stopping_is_decided(const comparison_list *pairs, size_t variant, size_t shared_rounds,
                         double precision)
{
    bool any = false, settled = true;
    EACH_COMPARISON (pair, *pairs) {
        if (pair->variant != variant)
            continue;
        if (pair->deciding && pair->gated && pair->gate == GATE_FAIL)
            return true;
        any = true;
        settled &= !pair->deciding || is_settled(pair, precision);
    }
    /* With nothing in common after several rounds, more will not help. */
    return any ? settled : shared_rounds >= LONE_ROUNDS;
}

bool stopping_is_precise(const series_set *figures, const json_t *labels, size_t rounds,
                         double precision, double alpha)
{
    EACH_OF (const series, one, figures->items, precision > 0 ? figures->count : 0) {
        const measurements *metric = one->metrics;
        if (!metric->count || !series_matches(one->labels, labels))
            continue;
        AUTO_FREE double *values = measurements_values(metric);
        interval own = stats_single(values, metric->count, metric->step, alpha);
        if (own.high - own.estimate >= log1p(precision))
            return false;
    }
    return rounds >= LONE_ROUNDS;
}
