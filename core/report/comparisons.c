#include "report/comparisons.h"

#include "base/words.h"
#include "report/advice.h"
#include "report/cases.h"

#include <math.h>
#include <strings.h>

static bool has_word(const char *text, const char *const *wanted)
{
    AUTO_JSON json_t *words = words_split(text, "_./- ");
    for (; *wanted; wanted++)
        EACH_ITEM (word, words)
            if (strcasecmp(json_string_value(word), *wanted) == 0)
                return true;
    return false;
}

/* Whether it is a time, or a rate over time. */
static bool metric_is_speed(const char *name, const char *unit)
{
    static const char *const of_time[] = {
        "s",     "sec",    "second", "seconds", "ms",      "msec",       "us",   "µs",
        "ns",    "min",    "h",      "hz",      "time",    "ts",         "tps",  "fps",
        "flops", "gflops", "tflops", "speed",   "latency", "throughput", "ttft", NULL};
    return has_word(unit && *unit ? unit : name, of_time);
}

/* The processes that gave its rounds. Each has loaded the engine once. */
static size_t count_loads(const comparison *pair)
{
    AUTO_JSON json_t *processes = json_object();
    for (size_t i = 0; i < 2 * pair->pair_count; i++) {
        const run *origin = pair->points[i]->origin;
        if (pairing_counts(pair, i / 2))
            value_set(processes,
                      text_or(identifier_text(&origin->schedule.process), origin->id.hex), NULL);
    }
    return json_object_size(processes);
}

static json_t *shared_axes(const json_t *baseline, const json_t *variant)
{
    json_t *axes = json_object();
    EACH_MEMBER (axis, value, value_get(baseline, "axes"))
        if (!text_equal(axis, value_get_text(baseline, "compared_axis")) &&
            json_equal(value, json_object_get(value_get(variant, "axes"), axis)))
            value_set(axes, axis, value_share(value));
    return axes;
}

/* Takes over `text`, and returns the copy that the JSON holds. */
static const char *keep_text(json_t *json, const char *key, char *text)
{
    value_set_text(json, key, text);
    free(text);
    return value_get_text(json, key);
}

static void write_figures(const reported_pair *reported, const comparison *pair)
{
    json_t *json = reported->json;
    value_set(json, "baseline_case", json_integer((json_int_t)reported->baseline));
    value_set(json, "variant_case", json_integer((json_int_t)reported->variant));
    value_set(json, "speedup", value_number(exp(reported->speedup.estimate)));
    value_set(json, "ci", cases_describe_interval(reported->speedup));
    value_set(json, "rounds", json_integer((json_int_t)reported->rounds));
    value_set(json, "paired", json_boolean(reported->paired));
    value_set_text(json, "verdict", verdict_name(reported->verdict));
    value_set(json, "confidence", value_number(1 - pair->alpha));
    value_set(json, "margin", value_number(reported->margin));
    value_set(json, "deciding", json_boolean(reported->deciding));
    value_set(json, "baseline_median", value_number(reported->medians[0]));
    value_set(json, "variant_median", value_number(reported->medians[1]));
    value_set(json, "loads", reported->paired ? json_integer((json_int_t)reported->loads) : NULL);
    if (!reported->is_speed)
        value_set(json, "no_speed", json_true());
    if (!isnan(reported->difference))
        value_set(json, "difference", value_number(reported->difference));
    if (reported->quality)
        value_set_text(json, "quality", quality_name(reported->quality));
}

static void add_notes(result_set *results, const reported_pair *reported, const comparison *pair)
{
    if (reported->advice && advice_is_too_coarse(pair))
        results_note(results, "%s", reported->advice);
    if (pair->cold)
        results_note(results,
                     "a first round that was clearly the slowest is left out as a warm-up");
    if (pair->carry_over)
        results_note(results,
                     "the figures of %s and %s seem to depend on which ran before, so only the "
                     "rounds that opened with a lead-in count",
                     reported->variant_title, reported->baseline_title);
    if (reported->paired && reported->loads < 2 * reported->rounds)
        results_note(
            results,
            "the variants took turns in one process, so the verdict does not cover what differs "
            "from one load to the next; measure.isolate = true starts a process for each run");
}

reported_pair *comparisons_add(result_set *results, const comparison *pair,
                               const group_rules *rules)
{
    const json_t *baseline = results_case(results, pair->baseline),
                 *variant = results_case(results, pair->variant);
    json_t *json =
        json_pack("{s:o, s:o, s:o}", "name", value_share(value_get(baseline, "name")), "axes",
                  shared_axes(baseline, variant), "labels", value_copy_map(pair->labels));
    value_push(results_list(results, "comparisons"), json);
    reported_pair reported = {
        .json = json,
        .baseline = pair->baseline,
        .variant = pair->variant,
        .axes = value_get(json, "axes"),
        .labels = value_get(json, "labels"),
        .speedup = pair->speedup,
        .margin = pair->margin,
        .medians = {pairing_median(pair, 0), pairing_median(pair, 1)},
        .verdict = pair->verdict,
        .quality = pair->quality,
        .rounds = pair->rounds,
        .loads = count_loads(pair),
        .paired = pair->paired,
        .deciding = pair->deciding,
        .is_speed = metric_is_speed(pair->metric, pair->a->unit),
    };
    reported.difference = pairing_is_exact(pair) ? reported.medians[1] - reported.medians[0] : NAN;
    reported.metric = keep_text(json, "metric", text_copy(pair->metric));
    reported.baseline_title = keep_text(json, "baseline", cases_title(baseline));
    reported.variant_title = keep_text(json, "variant", cases_title(variant));
    write_figures(&reported, pair);
    /* A higher limit settles nothing where a case has dropped out or has rounds to come. */
    bool both_ok = text_equal(value_get_text(baseline, "status"), "ok") && cases_is_done(variant);
    if (pair->lacks_zeros)
        results_note(results,
                     "%s is 0 or less in some runs, which give no ratio; the speedup leaves them "
                     "out, so its interval is open on their side",
                     pair->metric);
    reported.advice = keep_text(json, "advice", both_ok ? advice_for(pair, rules) : NULL);
    add_notes(results, &reported, pair);
    APPEND(results->pairs, results->pair_count, reported);
    return &results->pairs[results->pair_count - 1];
}

void comparisons_set_confirmation(reported_pair *reported, const char *baseline,
                                  const char *variant)
{
    reported->confirmation = true;
    value_set(reported->json, "confirmation", json_true());
    reported->baseline_title = keep_text(reported->json, "baseline", text_copy(baseline));
    reported->variant_title = keep_text(reported->json, "variant", text_copy(variant));
}

const char *comparisons_verdict(const reported_pair *reported)
{
    if (reported->is_speed || reported->verdict == VERDICT_SAME ||
        reported->verdict == VERDICT_INCONCLUSIVE)
        return verdict_name(reported->verdict);
    return reported->verdict == VERDICT_FASTER ? "better" : "worse";
}

static int decimals_for(interval logs)
{
    double speedup = exp(logs.estimate);
    bool close_to_one = fabs(expm1(logs.low)) < 0.015 || fabs(expm1(logs.high)) < 0.015;
    return speedup < 0.01 ? 4 : speedup < 0.1 || close_to_one ? 3 : 2;
}

char *comparisons_speedup(const reported_pair *reported)
{
    interval logs = reported->speedup;
    return isfinite(logs.estimate) ? text_format("%.*f", decimals_for(logs), exp(logs.estimate))
                                   : NULL;
}

char *comparisons_interval(const reported_pair *reported)
{
    interval logs = reported->speedup;
    if ((!isfinite(logs.low) && !isfinite(logs.high)) || logs.low == logs.high)
        return NULL;
    return text_format("%.*f to %.*f", decimals_for(logs), exp(logs.low), decimals_for(logs),
                       exp(logs.high));
}
