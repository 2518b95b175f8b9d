#include "report/conclusion.h"

#include "base/units.h"
#include "report/results.h"
#include "report/tables.h"

#include <math.h>

enum { MOST_SPELT_OUT = 3 };

static void add_place(buffer *out, const json_t *compared, bool with_axes)
{
    AUTO_JSON json_t *place = value_copy_map(with_axes ? value_get(compared, "axes") : NULL);
    json_object_update(place, value_get(compared, "labels"));
    AUTO_FREE char *shown = value_show_pairs(place);
    if (*shown)
        buffer_format(out, " at %s", shown);
}

/* "64 is faster than 2" would not say what is counted. */
static char *name_side(const json_t *results, const json_t *compared, const char *side)
{
    const json_t *reported =
        json_array_get(results_list(results, "cases"), value_get_integer(compared, "variant_case"));
    const char *name = value_get_text(compared, side),
               *axis = value_get_text(reported, "compared_axis");
    bool counted = axis && json_is_number(value_get(value_get(reported, "axes"), axis));
    return counted ? text_format("%s=%s", axis, name) : text_copy(name);
}

/* "b is faster than a (speedup 1.20, interval 1.10 to 1.30, 5 rounds)" */
static char *describe(const json_t *results, const json_t *compared, bool with_axes)
{
    const char *outcome = value_get_text(compared, "verdict");
    AUTO_FREE char *variant = name_side(results, compared, "variant"),
                   *baseline = name_side(results, compared, "baseline");
    buffer out = {0};
    if (text_equal(outcome, "same"))
        buffer_format(&out, "%s is the same as %s to within %s", variant, baseline,
                      units_show_percent(value_get_number(compared, "margin", 0)).text);
    else if (text_equal(outcome, "inconclusive"))
        buffer_format(&out, "%s against %s is inconclusive", variant, baseline);
    else
        buffer_format(&out, "%s is %s than %s", variant, outcome, baseline);
    add_place(&out, compared, with_axes);
    AUTO_FREE char *speedup = tables_speedup(compared), *ends = tables_interval(compared);
    size_t rounds = value_get_integer(compared, "rounds");
    buffer_format(&out, " (speedup %s%s%s", speedup, ends ? ", interval " : "", text_or(ends, ""));
    if (value_get_flag(compared, "paired"))
        buffer_format(&out, ", %zu round%s", rounds, text_plural(rounds));
    buffer_text(&out, ")");
    return buffer_take(&out);
}

static void add_clause(buffer *out, const json_t *results, const char *lead, const json_t *compared,
                       bool with_axes)
{
    AUTO_FREE char *clause = describe(results, compared, with_axes);
    buffer_separate(out, "; ");
    buffer_format(out, "%s%s", lead, clause);
}

static void summarise(buffer *out, const json_t *results, const json_t *comparisons, bool with_axes)
{
    const json_t *best = NULL, *worst = NULL;
    AUTO_JSON json_t *counts =
        json_pack("{s:i, s:i, s:i, s:i}", "faster", 0, "slower", 0, "same", 0, "inconclusive", 0);
    EACH_ITEM (compared, comparisons) {
        const char *outcome = value_get_text(compared, "verdict");
        double speedup = value_get_number(compared, "speedup", 1);
        value_set(counts, outcome, json_integer(value_get_integer(counts, outcome) + 1));
        if (text_equal(outcome, "faster") && speedup > value_get_number(best, "speedup", 1))
            best = compared;
        if (text_equal(outcome, "slower") && speedup < value_get_number(worst, "speedup", 1))
            worst = compared;
    }
    buffer_format(out, "Of %zu comparisons", json_array_size(comparisons));
    const char *separator = ": ";
    EACH_MEMBER (outcome, count, counts)
        if (json_integer_value(count)) {
            buffer_format(out, "%s%lld %s", separator, json_integer_value(count), outcome);
            separator = ", ";
        }
    if (best)
        add_clause(out, results, "at best ", best, with_axes);
    if (worst)
        add_clause(out, results, "at worst ", worst, with_axes);
}

void conclusion_add(json_t *results, size_t first)
{
    AUTO_JSON json_t *comparisons = json_array();
    const char *advice = NULL;
    bool with_axes = false;
    EACH_ITEM (compared, results_list(results, "comparisons")) {
        if (compared_index < first)
            continue;
        value_push(comparisons, value_share(compared));
        with_axes |= !json_equal(value_get(compared, "axes"),
                                 value_get(json_array_get(comparisons, 0), "axes"));
        if (value_get_flag(compared, "paired") && (!advice || value_get_flag(compared, "deciding")))
            advice = text_or(value_get_text(compared, "advice"), advice);
    }
    AUTO_BUFFER buffer sentence = {0};
    if (json_array_size(comparisons) > MOST_SPELT_OUT)
        summarise(&sentence, results, comparisons,
                  with_axes && value_get_flag(json_array_get(comparisons, 0), "paired"));
    else
        EACH_ITEM (compared, comparisons)
            add_clause(&sentence, results, "", compared, with_axes);
    if (sentence.length)
        results_conclude(results, "%s%s%s.", sentence.data, advice ? "; " : "",
                         text_or(advice, ""));
}

/* By labels: {merit, text} of the best median. */
static void note_best(json_t *best, const json_t *reported)
{
    const char *name = value_get_text(reported, "metric");
    EACH_ITEM (one, value_get(reported, "series")) {
        const json_t *metric = value_get(value_get(one, "metrics"), name);
        AUTO_FREE char *labels = value_show_pairs(value_get(one, "labels")),
                       *axes = value_show_pairs(value_get(reported, "axes"));
        double median = value_get_number(metric, "median", NAN);
        const char *unit = text_or(value_get_text(metric, "unit"), "");
        double merit = text_equal(value_get_text(metric, "better"), "lower") ? -median : median;
        if (value_get(metric, "better") &&
            merit > value_get_number(value_get(best, labels), "merit", -INFINITY))
            value_set(best, labels,
                      json_pack("{s:f, s:o}", "merit", merit, "text",
                                value_format("%s %s%s%s%s%s", units_show_figure(median).text,
                                             *unit ? unit : name, *labels ? " at " : "", labels,
                                             *axes ? " with " : "", axes)));
    }
}

void conclusion_add_sweep(json_t *results, size_t first)
{
    AUTO_JSON json_t *counts = json_object(), *best = json_object();
    const json_t *cases = results_list(results, "cases");
    for (size_t i = first; i < json_array_size(cases); i++) {
        const char *status = value_get_text(json_array_get(cases, i), "status");
        value_set(counts, status, json_integer(value_get_integer(counts, status) + 1));
        note_best(best, json_array_get(cases, i));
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

void conclusion_add_gate(json_t *results, double margin)
{
    if (!json_array_size(results_list(results, "comparisons")))
        results_raise_gate(results, GATE_INCONCLUSIVE);
    const char *outcome = value_get_text(value_get(results, "report"), "gate");
    results_conclude(results, "The gate at %s %s.", units_show_percent(margin).text,
                     text_equal(outcome, "pass")   ? "passed"
                     : text_equal(outcome, "fail") ? "failed"
                                                   : "could not decide");
}
