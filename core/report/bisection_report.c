#include "report/bisection_report.h"

#include "base/words.h"
#include "report/comparisons.h"
#include "report/conclusion.h"
#include "report/tables.h"

#include <math.h>

#define NOTABLE_STEP 0.02
enum { COMMIT_DIGITS = 40, SHOWN_DIGITS = 10, MOST_SUSPECTS_NAMED = 10 };

static char *value_title(const json_t *value, bool with_subject)
{
    AUTO_FREE char *shown = value_show(value_get(value, "value"));
    const char *subject = value_get_text(value, "subject");
    if (subject && strlen(shown) >= COMMIT_DIGITS)
        shown[SHOWN_DIGITS] = '\0';
    return subject && with_subject ? text_format("%s (\"%s\")", shown, subject) : text_copy(shown);
}

static void conclude_bisection(result_set *results, const json_t *found)
{
    const char *ending = value_get_text(found, "outcome");
    double speedup = value_get_number(found, "speedup", 1);
    AUTO_FREE char *within = value_show_pairs(value_get(found, "axes"));
    AUTO_FREE char *place = text_format("%s%s", *within ? " for " : "", within);
    AUTO_JSON json_t *named = json_array();
    EACH_ITEM (suspect, value_get(found, "suspects")) {
        AUTO_FREE char *title = value_title(suspect, true);
        if (suspect_index < MOST_SUSPECTS_NAMED)
            value_push(named, value_format("%s, probability %.3f", title,
                                           value_get_number(suspect, "probability", 0)));
    }
    AUTO_FREE char *suspects = words_join(named, "; ");
    const char *direction = speedup < 1 ? "slow" : "fast";
    if (text_equal(ending, "found"))
        results_conclude(results, "The first %s value%s is %s: a step of %+.1f%%.", direction,
                         place, suspects, 100 * (speedup - 1));
    else if (text_equal(ending, "suspects"))
        results_conclude(results,
                         "The first %s value%s, a step of %+.1f%%, is one of %zu suspects: %s.",
                         direction, place, 100 * (speedup - 1),
                         json_array_size(value_get(found, "suspects")), suspects);
    else if (text_equal(ending, "no_difference"))
        results_conclude(results,
                         "The two ends%s could not be shown to differ, so nothing was bisected.",
                         place);
    else
        results_conclude(
            results, "The bisection%s is unfinished: %s.", place,
            text_or(value_get_text(found, "reason"), "the same command goes on with it"));
}

static void add_probes_table(result_set *results, const json_t *found)
{
    table grid = table_new();
    const json_t *probes = value_get(found, "probes");
    AUTO_FREE double *speedups = NEW(double, json_array_size(probes));
    EACH_ITEM (value, value_get(found, "values")) {
        size_t count = 0;
        EACH_ITEM (one, probes)
            if ((size_t)value_get_integer(one, "index") == value_index)
                speedups[count++] = value_get_number(one, "speedup", NAN);
        double probability = value_get_number(value, "probability", 0);
        if (!count && value_index && probability < 0.01)
            continue;
        AUTO_FREE char *title = value_title(value, false),
                       *likely = probability >= 0.0005 ? text_format("%.3f", probability) : NULL;
        AUTO_FREE char *ratio = count ? text_format("%.3f", stats_median(speedups, count))
                                      : text_copy(value_index ? "" : "good end");
        table_add_row(&grid);
        table_set(&grid, (column){text_or(value_get_text(found, "axis"), "value"), COLUMN_TEXT},
                  title);
        table_set(&grid, (column){"Subject", COLUMN_TEXT, 1}, value_get_text(value, "subject"));
        table_set_format(&grid, (column){"Probes", COLUMN_NUMBER}, "%zu", count);
        table_set(&grid, (column){"Speedup", COLUMN_NUMBER}, ratio);
        table_set_toned(&grid, (column){"Probability", COLUMN_NUMBER}, likely,
                        probability > 0.5 ? "bad" : NULL);
    }
    table_publish(&grid, results, "probes", "Probes against the good end");
}

/* The search assumes one step, so the value before the suspect should equal the good end. */
static void check_single_step(result_set *results, const json_t *found)
{
    size_t before = 0, count = 0;
    EACH_ITEM (value, value_get(found, "values"))
        if (value_index && value_get_number(value, "probability", 0) > 0.5)
            before = value_index - 1;
    AUTO_FREE double *logs = NEW(double, json_array_size(value_get(found, "probes")));
    EACH_ITEM (one, value_get(found, "probes"))
        if (before && (size_t)value_get_integer(one, "index") == before)
            logs[count++] = log(value_get_number(one, "speedup", 1));
    summary earlier = stats_moments(logs, count);
    if (count > 1 &&
        fabs(earlier.mean) > fmax(NOTABLE_STEP, stats_t_critical(0.01, earlier.n - 1) *
                                                    sqrt(earlier.variance / earlier.n)))
        results_note(results,
                     "the value before the suspect already differs from the good end by %+.1f%%, "
                     "so there is an earlier step too; bisect again up to that value",
                     100 * expm1(earlier.mean));
}

static void compare_ends(const section *where, const json_t *finding, bool conclude)
{
    const json_t *good = value_get(finding, "good"), *bad = value_get(finding, "bad");
    if (!findings_case(where, good) || !findings_case(where, bad))
        return;
    const json_t *definition = where->loaded->cases[json_integer_value(good)].definition;
    AUTO_COMPARISONS comparison_list pairs = {0};
    pairing_add(&pairs, findings_index(where, good), &where->figures[json_integer_value(good)],
                findings_index(where, bad), &where->figures[json_integer_value(bad)],
                value_get_text(definition, "metric"), value_get(definition, "labels"));
    size_t first = where->results->pair_count;
    group_rules rules = group_rules_read(where->loaded->settings, NAN);
    rules.ignores_carry_over = true;
    judge_group(&pairs, &rules);
    EACH_COMPARISON (pair, pairs)
        comparisons_add(where->results, pair, NULL);
    if (conclude)
        conclusion_add(where->results, first);
}

void bisection_report_add(const section *where, const json_t *finding)
{
    json_t *found = value_copy_map(value_get(finding, "report"));
    value_set_text(found, "name", where->loaded->name);
    value_set(found, "values", findings_renumber(where, value_get(found, "values")));
    value_push(results_list(where->results, "first_bad"), found);
    /* A bisection steps around the values that do not work. */
    where->results->has_wrong = where->results->has_pending = false;
    EACH_ITEM (one, results_list(where->results, "first_bad"))
        where->results->has_wrong |= text_equal(value_get_text(one, "outcome"), "unfinished");
    conclude_bisection(where->results, found);
    compare_ends(where, finding, text_equal(value_get_text(found, "outcome"), "no_difference"));
    add_probes_table(where->results, found);
    check_single_step(where->results, found);
}
