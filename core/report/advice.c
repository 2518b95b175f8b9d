#include "report/advice.h"

#include <math.h>

bool advice_is_too_coarse(const comparison *pair)
{
    if (!pair->paired || pairing_is_exact(pair))
        return false;
    double floor = stats_rounding(pairing_step(pair), log(pairing_median(pair, 0))) +
                   stats_rounding(pairing_step(pair), log(pairing_median(pair, 1)));
    return floor >=
           fmax(fabs(pair->speedup.estimate), log1p(pair->margin) - fabs(pair->speedup.estimate));
}

/* NULL where the budget ended the rounds. */
static const char *setting_to_raise(const comparison *pair, const group_rules *rules)
{
    bool below_limit = rules && pair->pair_count < rules->most_rounds;
    if (below_limit && rules->has_budget)
        return NULL;
    /* What a gate or the deciding series ended early, no higher limit would go on with. */
    bool automatic = !rules || (rules->automatic && !below_limit);
    return automatic ? "measure.max_rounds" : "measure.rounds";
}

/* The interval narrows with the root of the rounds, until it clears 1 or fits the margin. */
char *advice_for(const comparison *pair, const group_rules *rules)
{
    if (pair->verdict != VERDICT_INCONCLUSIVE || pair->lacks_zeros ||
        (pair->gated && (pair->gate != GATE_INCONCLUSIVE || pair->too_early)))
        return NULL;
    if (pairing_is_exact(pair))
        return text_format(pair->a->flags & BFW_DISTANCE
                               ? "measure %s on more of the input"
                               : "%s is declared exact, but varies from run to run",
                           pair->metric);
    if (!pair->paired)
        return text_copy("measure both in paired rounds");
    if (advice_is_too_coarse(pair))
        return text_format("%s is printed too coarsely, in steps of %g: make the engine print "
                           "more digits or do more work",
                           pair->metric, pairing_step(pair));
    double half = (pair->speedup.high - pair->speedup.low) / 2, size = fabs(pair->speedup.estimate);
    double wanted = fmax(size, log1p(pair->margin) - size), rounds = (double)pair->pair_count;
    double needed = isfinite(half)
                        ? fmax(rounds * pow(half / wanted, 2), rounds + 4)
                        : fmax(rounds + 1, 2.0 * (double)stats_fewest_rounds(pair->alpha));
    if (needed > 1000)
        return text_copy("it would take over 1000 rounds: quieten the machine, make each run "
                         "longer or widen compare.margin");
    const char *rounds_setting = setting_to_raise(pair, rules);
    if (!rounds_setting)
        return text_format(
            "about %.0f rounds should settle it: run again with a longer measure.budget",
            ceil(needed));
    return text_format("about %.0f rounds should settle it: run again with --set %s=%.0f",
                       ceil(needed), rounds_setting, ceil(needed));
}
