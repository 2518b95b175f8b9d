#include "report/gating.h"

#include "base/units.h"

#include <math.h>

void gating_add_finding(result_set *results, gate_finding found, const char *title)
{
    static const char *const leads[] = {[GATE_PASS] = "in the gate,",
                                        [GATE_INCONCLUSIVE] = "the gate cannot decide because",
                                        [GATE_FAIL] = "the gate fails because"};
    results_raise_gate(results, found.result);
    if (!found.cause)
        return;
    AUTO_FREE char *note = text_format("%s %s %s", leads[found.result], title, found.cause);
    results_note(results, "%s", note);
    value_push(results->gate_notes, value_text(note));
}

void gating_add_comparison(result_set *results, const comparison *pair)
{
    if (!pair->gated || !pair->deciding)
        return;
    results->has_gated_pair = true;
    results_raise_gate(results, pair->gate);
    if (pair->too_early)
        gating_add_finding(
            results,
            (gate_finding){GATE_INCONCLUSIVE,
                           "would not show in so few rounds; `bfw run` with --gate adds the rest"},
            "a loss in only some runs");
}

static const char *ref_of(const json_t *params)
{
    const json_t *build = value_get(params, "build");
    return build ? text_or(value_get_text(build, "ref"), ".") : NULL;
}

void gating_note_reversed_refs(result_set *results, const json_t *baseline, const json_t *variant)
{
    const char *first = ref_of(baseline), *other = ref_of(variant);
    if (other && !text_equal(other, ".") && !text_equal(other, first) &&
        (text_equal(first, ".") || text_equal(first, "HEAD")))
        gating_add_finding(
            results,
            (gate_finding){GATE_PASS, "is your checkout, so a loss there shows as a gain; put the "
                                      "ref that it must keep up with first"},
            "the baseline");
}

void gating_check_labels(result_set *results, const json_t *wanted, size_t first)
{
    AUTO_JSON json_t *seen = json_array();
    for (size_t i = first; i < results->pair_count; i++)
        value_push(seen, value_share(results->pairs[i].labels));
    AUTO_FREE char *unseen = gate_unseen_label(wanted, seen);
    if (unseen)
        gating_add_finding(
            results, (gate_finding){GATE_INCONCLUSIVE, "of compare.labels is in no comparison"},
            unseen);
}

void gating_add_unread(result_set *results, const json_t *unread, double margin)
{
    EACH_ITEM (reason, unread)
        results_note(results, "an input is left out: %s", json_string_value(reason));
    if (json_array_size(unread) && !isnan(margin))
        gating_add_finding(results, (gate_finding){GATE_INCONCLUSIVE, "could not be read"},
                           "an input");
}

void gating_conclude(result_set *results, double margin)
{
    static const char *const outcomes[] = {
        [GATE_PASS] = "passed", [GATE_INCONCLUSIVE] = "could not decide", [GATE_FAIL] = "failed"};
    results_raise_gate(results, results->has_gated_pair ? GATE_PASS : GATE_INCONCLUSIVE);
    results_conclude(results, "The gate at %s %s.", units_show_percent(margin).text,
                     outcomes[results->gate]);
}
