#include "ruling.h"

#include "choice.h"
#include "findings.h"
#include "kit/kit.h"

#include <inttypes.h>
#include <math.h>

double ruling_memory(const survey *in, const bfw_value *index)
{
    return findings_figure(in->host, index, in->on_gpu ? "vram_bytes" : "ram_bytes");
}

const char *ruling_excess_memory(const survey *in, const bfw_value *index)
{
    const bfw_host *host = in->host;
    if (!in->memory || !(ruling_memory(in, index) > (double)in->memory))
        return NULL;
    return host->format("it took %s, which is over --memory",
                        text_of_bytes(host, (int64_t)ruling_memory(in, index)));
}

static const bfw_value *comparison_of(const bfw_host *host, const bfw_value *variant)
{
    EACH_ITEM (comparison, findings_list(host, "comparisons"))
        if (variant && text_is(text_at(host, comparison, "variant_case"), host->text(variant)) &&
            host->get(comparison, "speedup"))
            return comparison;
    return NULL;
}

static const char *describe_gain(const survey *in, const bfw_value *comparison)
{
    const bfw_host *host = in->host;
    const bfw_value *low = host->at(host->get(comparison, "ci"), 0);
    const bfw_value *high = host->at(host->get(comparison, "ci"), 1);
    int64_t rounds = host->integer(host->get(comparison, "rounds"));
    return host->format(
        "speedup %.2f%s, %s, %" PRId64 " paired round%s",
        host->number(host->get(comparison, "speedup")), in->for_prompts ? " on the prompt" : "",
        isnan(host->number(low) + host->number(high))
            ? "no interval"
            : host->format("interval %.2f to %.2f", host->number(low), host->number(high)),
        rounds, rounds == 1 ? "" : "s");
}

/* The pick's speedup in the search over the first case with its file and the usual settings. */
static double lead_in_search(const survey *in, const bfw_value *pick)
{
    const bfw_host *host = in->host;
    const weights *model = choice_of_case(in, findings_case(host, pick)).model;
    EACH_ITEM (index, findings_indexes_of(host, "search")) {
        choice other = choice_of_case(in, findings_case(host, index));
        if (other.model == model && text_is(other.cache, "f16") && other.flash)
            return findings_figure(host, pick, "tok_s") / findings_figure(host, index, "tok_s");
    }
    return NAN;
}

static ruling rule_by_speed(const survey *in, const bfw_value *pick, const bfw_value *defaults,
                            const bfw_value *tuned)
{
    const bfw_host *host = in->host;
    const bfw_value *comparison = comparison_of(host, tuned);
    if (!comparison)
        return (ruling){tuned, false,
                        "Gain: unknown, since no round timed both it and the defaults."};
    const char *verdict = text_at(host, comparison, "verdict");
    const char *gain = describe_gain(in, comparison);
    if (text_is(verdict, "faster"))
        return (ruling){tuned, false,
                        host->format("Gain: it is faster than the defaults (%s).", gain)};
    /* Where the rounds are too noisy to rule a gain out, the search's lead counts beside them. */
    double enough = 1 + host->number(host->get(comparison, "margin"));
    bool possible = !(host->number(host->at(host->get(comparison, "ci"), 1)) <= enough);
    bool open = text_is(verdict, "inconclusive") && possible;
    double speedup = host->number(host->get(comparison, "speedup"));
    if (open && speedup * fmax(1, lead_in_search(in, pick)) > enough)
        return (ruling){tuned, false,
                        host->format("Gain: likely, but the server has not shown it to be faster "
                                     "than the defaults (%s).",
                                     gain)};
    return (ruling){defaults, true,
                    host->format("Gain: none. These are the defaults, which %s at least as fast "
                                 "as the search's pick (its %s).",
                                 open ? "seem" : "are", gain)};
}

static const char *fault_of(const survey *in, const bfw_value *index)
{
    const bfw_host *host = in->host;
    const bfw_value *reported = findings_case(host, index);
    if (findings_is_ok(host, reported))
        return ruling_excess_memory(in, index);
    EACH_ITEM (run, host->get(reported, "runs"))
        if (host->get(run, "reason"))
            return findings_cause(host, run);
    return findings_cause(host, reported);
}

/* The pick was sized for the user's limits, while the defaults take what they find. */
static const char *unkept_limit(const survey *in, const bfw_value *pick, const bfw_value *defaults)
{
    const bfw_host *host = in->host;
    if (in->memory && isnan(ruling_memory(in, defaults)))
        return "no probe could tell whether they keep to --memory";
    const bfw_value *reserve = host->get(host->params, "reserve");
    const char *limit = reserve ? "reserve" : in->on_gpu ? "vram" : "ram";
    if (!host->get(host->params, limit) || (in->on_gpu && in->has_fitter))
        return NULL;
    choice usual = {choice_of_case(in, findings_case(host, pick)).model, "f16", true,
                    FLAGS_DEFAULT_UBATCH};
    bool fits = !choice_place(in, &usual, host->integer(reserve)) &&
                (!in->on_gpu || choice_is_all_on_gpu(&usual));
    return fits ? NULL : host->format("nothing holds them to --set %s", limit);
}

ruling ruling_of(const survey *in, const bfw_value *pick)
{
    const bfw_host *host = in->host;
    const bfw_value *compared = findings_indexes_of(host, "comparison");
    const bfw_value *defaults = host->at(compared, 0), *tuned = host->at(compared, 1);
    if (!tuned)
        return (ruling){host->at(findings_indexes_of(host, "proof"), 0), false,
                        "Gain: unknown. It served once, and no time was left for the defaults."};
    const char *of_defaults = fault_of(in, defaults), *of_tuned = fault_of(in, tuned);
    of_defaults = of_defaults ? of_defaults : unkept_limit(in, pick, defaults);
    if (of_tuned)
        return (ruling){of_defaults ? NULL : defaults, true,
                        host->format("%s, and the search's pick failed on the server: %s.",
                                     of_defaults ? "The defaults are no choice here"
                                                 : "Gain: none. These are the defaults",
                                     of_tuned)};
    if (of_defaults)
        return (ruling){tuned, false,
                        host->format("Gain: the defaults are no choice here: %s.", of_defaults)};
    return rule_by_speed(in, pick, defaults, tuned);
}
