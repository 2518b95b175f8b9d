#include "analysis/conclusion.h"

#include "analysis/results.h"
#include "analysis/tables.h"
#include "base/units.h"

enum { MOST_SPELT_OUT = 3 };

static void add_place(buffer *out, const json_t *compared, bool with_axes)
{
    AUTO_JSON json_t *place = value_copy_map(with_axes ? value_get(compared, "axes") : NULL);
    json_object_update(place, value_get(compared, "labels"));
    AUTO_FREE char *shown = value_show_pairs(place);
    if (*shown)
        buffer_format(out, " at %s", shown);
}

char *conclusion_clause(const json_t *compared, bool with_axes)
{
    const char *outcome = value_get_text(compared, "verdict");
    const char *variant = value_get_text(compared, "variant"),
               *baseline = value_get_text(compared, "baseline");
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

static void add_clause(buffer *out, const char *lead, const json_t *compared, bool with_axes)
{
    AUTO_FREE char *clause = conclusion_clause(compared, with_axes);
    buffer_separate(out, "; ");
    buffer_format(out, "%s%s", lead, clause);
}

static void summarise(buffer *out, const json_t *comparisons, bool with_axes)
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
        add_clause(out, "at best ", best, with_axes);
    if (worst)
        add_clause(out, "at worst ", worst, with_axes);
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
        summarise(&sentence, comparisons,
                  with_axes && value_get_flag(json_array_get(comparisons, 0), "paired"));
    else
        EACH_ITEM (compared, comparisons)
            add_clause(&sentence, "", compared, with_axes);
    if (sentence.length)
        results_conclude(results, "%s%s%s.", sentence.data, advice ? "; " : "",
                         text_or(advice, ""));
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
