#include "report/conclusion.h"

#include "base/units.h"
#include "base/words.h"
#include "report/comparisons.h"
#include "report/metric_cells.h"

#include <math.h>

enum { MOST_SPELT_OUT = 3 };

/* The axes and labels that tell the results apart, as the keys of maps. */
typedef struct varying {
    json_t *axes, *labels;
} varying;

static void varying_free(varying *names)
{
    json_decref(names->axes);
    json_decref(names->labels);
}

/* A lone label, such as the test, says what the figure is even where it does not vary. */
static json_t *telling_labels(const result_set *results)
{
    json_t *names = json_object();
    const json_t *first = NULL;
    EACH_ITEM (reported, results_list(results, "cases"))
        EACH_ITEM (one, value_get(reported, "series")) {
            const json_t *labels = value_get(one, "labels");
            first = first ? first : labels;
            value_note_differences(names, first, labels);
            if (json_object_size(labels) == 1)
                json_object_update(names, (json_t *)labels);
        }
    return names;
}

static void add_settings(json_t *parts, const json_t *map, const json_t *wanted)
{
    EACH_MEMBER (name, value, map) {
        AUTO_FREE char *shown = value_show(value);
        if (json_object_get(wanted, name))
            value_push_once(parts, value_format("%s=%s", name, shown));
    }
}

/* " at users=4 and depth=1024", or nothing. */
static char *name_settings(const char *lead, const json_t *axes, const json_t *labels,
                           const varying *names)
{
    AUTO_JSON json_t *parts = json_array();
    add_settings(parts, axes, names->axes);
    add_settings(parts, labels, names->labels);
    AUTO_FREE char *listed = words_enumerate(parts);
    return text_format("%s%s", *listed ? lead : "", listed);
}

/* "64 is faster than 2" would not say what is counted. */
static char *name_side(const result_set *results, const reported_pair *pair, const char *title)
{
    const json_t *reported = results_case(results, pair->variant);
    const char *axis = value_get_text(reported, "compared_axis");
    bool counted = axis && json_is_number(value_get(value_get(reported, "axes"), axis));
    return counted ? text_format("%s=%s", axis, title) : text_copy(title);
}

/* "speedup 1.20, interval 1.10 to 1.30, 5 rounds" */
static void add_evidence(buffer *out, const reported_pair *pair)
{
    AUTO_FREE char *speedup = comparisons_speedup(pair), *ends = comparisons_interval(pair);
    if (!isnan(pair->difference)) {
        buffer_format(out, "%s %s against %s", pair->metric,
                      units_show_figure(pair->medians[1]).text,
                      units_show_figure(pair->medians[0]).text);
        return;
    }
    buffer_format(out, "%s %s%s%s", pair->is_speed ? "speedup" : "gain",
                  text_or(speedup, "unknown"), ends ? ", interval " : "", text_or(ends, ""));
    if (pair->paired)
        buffer_format(out, ", %zu round%s", pair->rounds, text_plural(pair->rounds));
    if (pair->paired && pair->loads < 2 * pair->rounds)
        buffer_format(out, " on %zu load%s", pair->loads, text_plural(pair->loads));
}

static void add_clause(buffer *out, const result_set *results, const char *lead,
                       const reported_pair *pair, const varying *names)
{
    AUTO_FREE char *variant = name_side(results, pair, pair->variant_title),
                   *baseline = name_side(results, pair, pair->baseline_title),
                   *place = name_settings(" at ", pair->axes, pair->labels, names);
    buffer_separate(out, "; ");
    buffer_text(out, lead);
    if (pair->verdict == VERDICT_SAME && isnan(pair->speedup.estimate))
        buffer_format(out, "%s and %s are both close to the reference", variant, baseline);
    else if (pair->verdict == VERDICT_SAME)
        buffer_format(out, "%s is the same as %s to within %s", variant, baseline,
                      units_show_percent(pair->margin).text);
    else if (pair->verdict == VERDICT_INCONCLUSIVE)
        buffer_format(out, "%s against %s is inconclusive", variant, baseline);
    else
        buffer_format(out, "%s is %s than %s", variant, comparisons_verdict(pair), baseline);
    buffer_format(out, "%s (", place);
    add_evidence(out, pair);
    buffer_text(out, ")");
    if (isnan(pair->difference) && pair->quality == QUALITY_FURTHER)
        buffer_text(out, ", and its output is further from the reference");
}

static void summarise(buffer *out, const result_set *results, const reported_pair *pairs,
                      size_t count, const varying *names)
{
    static const verdict order[] = {VERDICT_FASTER, VERDICT_SLOWER, VERDICT_SAME,
                                    VERDICT_INCONCLUSIVE};
    const reported_pair *extremes[LENGTH(order)] = {0};
    size_t counts[LENGTH(order)] = {0};
    EACH_OF (const reported_pair, pair, pairs, count)
        if (!counts[pair->verdict]++ ||
            fabs(pair->speedup.estimate) > fabs(extremes[pair->verdict]->speedup.estimate))
            extremes[pair->verdict] = pair;
    size_t further = 0;
    EACH_OF (const reported_pair, pair, pairs, count)
        further += isnan(pair->difference) && pair->quality == QUALITY_FURTHER;
    buffer_format(out, "Of %zu comparisons", count);
    const char *separator = ": ";
    for (size_t i = 0; i < LENGTH(order); i++)
        if (extremes[order[i]]) {
            buffer_format(out, "%s%zu %s", separator, counts[order[i]],
                          comparisons_verdict(extremes[order[i]]));
            separator = ", ";
        }
    if (further)
        buffer_format(out, "; in %zu the output is further from the reference", further);
    if (extremes[VERDICT_FASTER])
        add_clause(out, results, "at best ", extremes[VERDICT_FASTER], names);
    if (extremes[VERDICT_SLOWER])
        add_clause(out, results, "at worst ", extremes[VERDICT_SLOWER], names);
}

static void add_advice(buffer *out, const result_set *results, const reported_pair *open,
                       bool alone, const varying *names)
{
    AUTO_FREE char *variant = name_side(results, open, open->variant_title),
                   *place = name_settings(" at ", open->axes, open->labels, names);
    buffer_text(out, "; ");
    if (!alone)
        buffer_format(out, "for %s%s, ", variant, place);
    buffer_text(out, open->advice);
}

void conclusion_add(result_set *results, size_t first)
{
    size_t count = results->pair_count - first;
    if (!count)
        return;
    const reported_pair *pairs = results->pairs + first, *open = NULL;
    bool one_place = true;
    CLEANUP(varying_free) varying names = {json_object(), telling_labels(results)};
    EACH_OF (const reported_pair, pair, pairs, count) {
        value_note_differences(names.axes, pairs->axes, pair->axes);
        one_place &= json_equal(pair->labels, pairs->labels);
        if (pair->paired && pair->advice && (!open || pair->deciding))
            open = pair;
    }
    AUTO_BUFFER buffer sentence = {0};
    if (count > MOST_SPELT_OUT)
        summarise(&sentence, results, pairs, count,
                  pairs->paired ? &names : &(varying){NULL, names.labels});
    else
        EACH_OF (const reported_pair, pair, pairs, count) {
            add_clause(&sentence, results, "", pair, &names);
            if (one_place) /* it has been said */
                json_object_clear(names.labels);
        }
    if (open)
        add_advice(&sentence, results, open, count == 1, &names);
    results_conclude(results, "%s.", sentence.data);
}

/* By labels and unit: {merit, text} of the best median. */
static void note_best(json_t *best, const json_t *reported, const varying *names)
{
    const char *name = value_get_text(reported, "metric");
    EACH_ITEM (one, value_get(reported, "series")) {
        const json_t *metric = value_get(value_get(one, "metrics"), name);
        AUTO_FREE char *labels = name_settings(" at ", NULL, value_get(one, "labels"), names),
                       *axes = name_settings(" with ", value_get(reported, "axes"), NULL, names);
        double median = value_get_number(metric, "median", NAN);
        const char *unit = text_or(value_get_text(metric, "unit"), "");
        double merit = text_equal(value_get_text(metric, "better"), "lower") ? -median : median;
        AUTO_FREE char *key = text_format("%s %s", labels, unit);
        if (value_get(metric, "better") &&
            merit > value_get_number(value_get(best, key), "merit", -INFINITY))
            value_set(best, key,
                      json_pack("{s:f, s:o}", "merit", merit, "text",
                                value_format(
                                    "%s %s%s%s", metric_cells_compared(metric, median).text,
                                    *unit && !text_equal(unit, "B") ? unit : name, labels, axes)));
    }
}

void conclusion_add_sweep(result_set *results, size_t first)
{
    AUTO_JSON json_t *counts = json_object(), *best = json_object();
    const json_t *cases = results_list(results, "cases");
    CLEANUP(varying_free) varying names = {json_object(), telling_labels(results)};
    for (size_t i = first; i < json_array_size(cases); i++)
        value_note_differences(names.axes, value_get(json_array_get(cases, first), "axes"),
                               value_get(json_array_get(cases, i), "axes"));
    for (size_t i = first; i < json_array_size(cases); i++) {
        const char *status = value_get_text(json_array_get(cases, i), "status");
        value_set(counts, status, json_integer(value_get_integer(counts, status) + 1));
        note_best(best, json_array_get(cases, i), &names);
    }
    size_t count = json_array_size(cases) - first;
    AUTO_BUFFER buffer sentence = {0};
    buffer_format(&sentence, "Measured %lld of %zu case%s",
                  (long long)value_get_integer(counts, "ok"), count, text_plural(count));
    EACH_MEMBER (status, number, counts)
        if (!text_equal(status, "ok"))
            buffer_format(&sentence, ", %lld %s", json_integer_value(number), status);
    const char *lead = count > 1 ? "; the best median, without a verdict, is " : ": ";
    EACH_MEMBER (labels, one, json_object_size(best) <= MOST_SPELT_OUT ? best : NULL) {
        buffer_format(&sentence, "%s%s", lead, value_get_text(one, "text"));
        lead = ", and ";
    }
    results_conclude(results, "%s.", sentence.data);
}
