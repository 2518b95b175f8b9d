#include "report/bisection_report.h"

#include "base/words.h"
#include "judge/gate.h"
#include "report/comparisons.h"
#include "report/conclusion.h"
#include "report/tables.h"

#include <math.h>

#define NOTABLE_STEP 0.02
#define NOTABLE_ERRORS 5 /* times the median error of a run */
#define GRADUAL_SHARE (1.0 / 3)
#define MOST_CERTAIN 0.99  /* the weights are a model, and deserve no more digits */
#define RATIO_OF_ZERO 1e-6 /* below it, the good side is the 0 of an exact metric */
enum { COMMIT_DIGITS = 40, SHOWN_DIGITS = 10, MOST_SUSPECTS_NAMED = 10 };

/* A cost is no speed and better when lower, as a size is. It is told by its own growth. */
typedef enum quantity { SPEED, MERIT, COST } quantity;

static double percent_of(double speedup, quantity kind)
{
    if (kind != COST)
        return 100 * (speedup - 1);
    return speedup < RATIO_OF_ZERO ? INFINITY : 100 * (1 / speedup - 1);
}

static char *value_title(const json_t *value, bool with_subject)
{
    AUTO_FREE char *shown = value_show(value_get(value, "value"));
    const char *subject = value_get_text(value, "subject");
    if (subject && strlen(shown) >= COMMIT_DIGITS)
        shown[SHOWN_DIGITS] = '\0';
    return subject && with_subject ? text_format("%s (\"%s\")", shown, subject) : text_copy(shown);
}

/* The median speedup of a value over the good end, or NaN if it has no probe. */
static double level_of(const json_t *found, size_t index, size_t *count)
{
    const json_t *probes = value_get(found, "probes");
    AUTO_FREE double *speedups = NEW(double, json_array_size(probes));
    *count = 0;
    EACH_ITEM (one, probes)
        if ((size_t)value_get_integer(one, "index") == index)
            speedups[(*count)++] = value_get_number(one, "speedup", NAN);
    return index ? stats_median(speedups, *count) : 1;
}

/* The levels of the probed values on either side of the likeliest suspect, and of the far end. */
typedef struct levels {
    double before, after, end;
} levels;

static levels find_levels(const json_t *found)
{
    const json_t *values = value_get(found, "values");
    levels seen = {1, NAN, NAN};
    bool passed = false;
    EACH_ITEM (value, values) {
        size_t count;
        double level = level_of(found, value_index, &count);
        passed |= json_equal(value_get(value, "probability"), value_get(found, "probability"));
        if (isnan(level))
            continue;
        seen.before = passed ? seen.before : level;
        seen.after = passed && isnan(seen.after) ? level : seen.after;
        seen.end = level;
    }
    return seen;
}

/* Release 1.0 stored as the step all that was lost up to the far end, which may be more. */
static void correct_step(json_t *found)
{
    if (json_object_get(found, "total_speedup"))
        return;
    levels seen = find_levels(found);
    double step = seen.after / seen.before;
    value_set(found, "total_speedup", value_number(seen.end));
    value_set(found, "gradual", json_boolean(log(step) / log(seen.end) < GRADUAL_SHARE));
    if (fabs(log(step / value_get_number(found, "speedup", NAN))) > NOTABLE_STEP)
        value_set(found, "speedup", value_number(step));
}

static char *name_suspects(const json_t *found)
{
    AUTO_JSON json_t *named = json_array();
    EACH_ITEM (suspect, value_get(found, "suspects")) {
        AUTO_FREE char *title = value_title(suspect, true);
        if (suspect_index < MOST_SUSPECTS_NAMED)
            value_push(named, value_format(
                                  "%s, probability %.2f", title,
                                  fmin(MOST_CERTAIN, value_get_number(suspect, "probability", 0))));
    }
    return words_join(named, "; ");
}

static void conclude_bisection(result_set *results, const json_t *found, quantity kind)
{
    const char *ending = value_get_text(found, "outcome");
    double step = percent_of(value_get_number(found, "speedup", 1), kind),
           total = value_get_number(found, "total_speedup", 1);
    AUTO_FREE char *place = findings_place(found), *suspects = name_suspects(found);
    const char *direction = total < 1       ? (kind == SPEED ? "slow" : "worse")
                            : kind == SPEED ? "fast"
                                            : "better";
    if (value_get_flag(found, "gradual"))
        results_conclude(results,
                         "The %s of %.1f%%%s is gradual: it is spread over many values, and none "
                         "was seen to bring a third of it.",
                         total < 1 ? "loss" : "gain", fabs(percent_of(total, kind)), place);
    else if (text_equal(ending, "found"))
        results_conclude(results, "The first %s value%s is %s: a step of %+.1f%%.", direction,
                         place, suspects, step);
    else if (text_equal(ending, "suspects"))
        results_conclude(
            results, "The first %s value%s, a step of %+.1f%%, is one of %zu suspects: %s.",
            direction, place, step, json_array_size(value_get(found, "suspects")), suspects);
    else if (text_equal(ending, "no_difference"))
        results_conclude(results,
                         "The two ends%s could not be shown to differ, so nothing was bisected.",
                         place);
    else
        results_conclude(
            results, "The bisection%s is unfinished: %s.", place,
            text_or(value_get_text(found, "reason"), "the same command goes on with it"));
}

static void add_probes_table(result_set *results, const json_t *found, quantity kind)
{
    table grid = table_new();
    EACH_ITEM (value, value_get(found, "values")) {
        size_t count;
        double level = level_of(found, value_index, &count);
        double probability = value_get_number(value, "probability", 0);
        if (!count && value_index && probability < 0.01)
            continue;
        AUTO_FREE char *title = value_title(value, false),
                       *likely = probability >= 0.0005 ? text_format("%.3f", probability) : NULL;
        AUTO_FREE char *ratio =
            count ? text_format("%.3f", level) : text_copy(value_index ? "" : "good end");
        if (!value_index && value_get(value, "case"))
            count = json_array_size(
                value_get(results_case(results, value_get_integer(value, "case")), "runs"));
        table_add_row(&grid);
        table_set(&grid, (column){text_or(value_get_text(found, "axis"), "value"), COLUMN_TEXT},
                  title);
        table_set(&grid, (column){"Subject", COLUMN_TEXT, 1}, value_get_text(value, "subject"));
        table_set_format(&grid, (column){"Runs", COLUMN_NUMBER}, "%zu", count);
        table_set(&grid, (column){kind == SPEED ? "Speedup" : "Gain", COLUMN_NUMBER}, ratio);
        table_set_toned(&grid, (column){"Probability", COLUMN_NUMBER}, likely,
                        probability > 0.5 ? "bad" : NULL);
    }
    table_publish(&grid, results, "probes", "The values that ran, against the good end");
}

/* The search assumes one step, so it should be all that sets the ends apart. */
static void check_single_step(result_set *results, const json_t *found, quantity kind)
{
    if (!value_get(found, "probability") || value_get_flag(found, "gradual"))
        return;
    double step = log(value_get_number(found, "speedup", 1)),
           total = log(value_get_number(found, "total_speedup", 1));
    size_t count = 0;
    AUTO_FREE double *errors = NEW(double, json_array_size(value_get(found, "probes")));
    EACH_ITEM (one, value_get(found, "probes")) {
        size_t of_value;
        double level = level_of(found, value_get_integer(one, "index"), &of_value);
        if (of_value > 1)
            errors[count++] = fabs(log(value_get_number(one, "speedup", 1) / level));
    }
    double noise = count ? NOTABLE_ERRORS * stats_median(errors, count) : 0;
    if (fabs(total - step) <= fmax(NOTABLE_STEP, noise))
        return;
    levels seen = find_levels(found);
    bool earlier = fabs(log(seen.before)) > fabs(log(seen.end / seen.after));
    results_note(results,
                 "the ends differ by %+.1f%% and this step is %+.1f%%, so there is %s step too; "
                 "bisect again %s the suspect",
                 percent_of(exp(total), kind), percent_of(exp(step), kind),
                 earlier ? "an earlier" : "a later", earlier ? "up to the value before" : "from");
}

/* The search follows one series, and another may have changed elsewhere, or the other way. */
static void note_other_series(result_set *results, const comparison *pair, const json_t *followed,
                              quantity kind)
{
    if (!followed || json_equal(pair->labels, followed) ||
        (pair->verdict != VERDICT_FASTER && pair->verdict != VERDICT_SLOWER))
        return;
    AUTO_FREE char *own = value_show_pairs(pair->labels), *searched = value_show_pairs(followed);
    results_note(results,
                 "the search followed %s, but the ends also differ by %+.1f%% at %s, perhaps from "
                 "another value on; name that in compare.labels to follow it",
                 searched, percent_of(exp(pair->speedup.estimate), kind), own);
}

static quantity compare_ends(const section *where, const json_t *finding)
{
    const json_t *good = value_get(finding, "good"), *bad = value_get(finding, "bad");
    if (!findings_case(where, good) || !findings_case(where, bad))
        return SPEED;
    const json_t *definition = where->loaded->cases[json_integer_value(good)].definition;
    AUTO_COMPARISONS comparison_list pairs = {0};
    pairing_add(&pairs, findings_index(where, good), &where->figures[json_integer_value(good)],
                findings_index(where, bad), &where->figures[json_integer_value(bad)],
                value_get_text(definition, "metric"), value_get(definition, "labels"));
    group_rules rules = group_rules_read(where->loaded->settings, NAN);
    rules.ignores_carry_over = true;
    judge_group(&pairs, &rules);
    quantity kind = SPEED;
    EACH_COMPARISON (pair, pairs) {
        if (!comparisons_add(where->results, pair, NULL)->is_speed)
            kind = measurements_lower_is_better(pair->a) ? COST : MERIT;
        if (pair->deciding)
            note_other_series(where->results, pair,
                              value_get(value_get(finding, "report"), "labels"), kind);
    }
    if (pairs.count &&
        gate_lacks_a_series(&where->figures[json_integer_value(good)],
                            &where->figures[json_integer_value(bad)],
                            value_get_text(definition, "metric"), value_get(definition, "labels")))
        results_note(
            where->results,
            "the last value lacks a series that the first has, so that one is not compared");
    return kind;
}

void bisection_report_add(const section *where, const json_t *finding)
{
    json_t *found = value_copy_map(value_get(finding, "report"));
    value_set_text(found, "name", where->loaded->name);
    value_set(found, "values", findings_renumber(where, value_get(found, "values")));
    value_push(results_list(where->results, "first_bad"), found);
    where->results->has_wrong |= text_equal(value_get_text(found, "outcome"), "unfinished");
    size_t first = where->results->pair_count;
    quantity kind = compare_ends(where, finding);
    bool compared = where->results->pair_count > first;
    correct_step(found);
    conclude_bisection(where->results, found, kind);
    if (compared && text_equal(value_get_text(found, "outcome"), "no_difference"))
        conclusion_add(where->results, first);
    add_probes_table(where->results, found, kind);
    check_single_step(where->results, found, kind);
}
