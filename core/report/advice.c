#include "report/advice.h"

#include <math.h>

bool advice_is_too_coarse(const comparison *pair)
{
    if (!pair->paired)
        return false;
    double floor = stats_rounding(pair->step, stats_summary(pair->a, pair->rounds).mean) +
                   stats_rounding(pair->step, stats_summary(pair->b, pair->rounds).mean);
    return floor >=
           fmax(fabs(pair->speedup.estimate), log1p(pair->margin) - fabs(pair->speedup.estimate));
}

/* NULL where the budget ended the rounds. */
static const char *setting_to_raise(const comparison *pair, const json_t *campaign_settings)
{
    bool below_limit = (int64_t)pair->rounds < value_get_integer(campaign_settings, "most_rounds");
    if (below_limit && value_get_flag(campaign_settings, "budget"))
        return NULL;
    /* What a gate or the deciding series ended early, no higher limit would go on with. */
    bool automatic =
        !campaign_settings || (value_get_flag(campaign_settings, "automatic") && !below_limit);
    return automatic ? "measure.max_rounds" : "measure.rounds";
}

/* The interval narrows with the root of the rounds, until it clears 1 or fits the margin. */
json_t *advice_for(const comparison *pair, const json_t *campaign_settings)
{
    if (pair->verdict != VERDICT_INCONCLUSIVE ||
        (pair->gated && stats_gate(pair->speedup, pair->margin) != GATE_INCONCLUSIVE))
        return json_null();
    if (!pair->paired)
        return value_text("measure both in paired rounds");
    if (advice_is_too_coarse(pair))
        return value_format("%s is printed too coarsely, in steps of %g: make the engine print "
                            "more digits or do more work",
                            pair->metric, pair->step);
    double half = (pair->speedup.high - pair->speedup.low) / 2, size = fabs(pair->speedup.estimate);
    double wanted = fmax(size, log1p(pair->margin) - size), rounds = (double)pair->rounds;
    double needed = isfinite(half)
                        ? fmax(rounds * pow(half / wanted, 2), rounds + 4)
                        : fmax(rounds + 1, 2.0 * (double)stats_fewest_rounds(pair->alpha));
    if (needed > 1000)
        return value_text("it would take over 1000 rounds: quieten the machine, make each run "
                          "longer or widen compare.margin");
    const char *rounds_setting = setting_to_raise(pair, campaign_settings);
    if (!rounds_setting)
        return value_format(
            "about %.0f rounds should settle it: run again with a longer measure.budget",
            ceil(needed));
    return value_format("about %.0f rounds should settle it: run again with --set %s=%.0f",
                        ceil(needed), rounds_setting, ceil(needed));
}
