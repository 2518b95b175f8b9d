#include "analysis/findings.h"

#include "analysis/conclusion.h"
#include "analysis/results.h"
#include "analysis/tables.h"
#include "base/units.h"
#include "base/words.h"

#include <math.h>

#define NOTABLE_STEP 0.02
enum { COMMIT_DIGITS = 40, SHOWN_DIGITS = 10, MOST_SUSPECTS_NAMED = 10 };

typedef struct context {
    json_t *results;
    const campaign *in;
    const series_set *figures;
    const size_t *reported_as;
} context;

static size_t index_of(const context *where, const json_t *position)
{
    size_t at = json_integer_value(position);
    return json_is_integer(position) && at < where->in->count ? where->reported_as[at] : SIZE_MAX;
}

static json_t *case_at(const context *where, const json_t *position)
{
    return json_array_get(results_list(where->results, "cases"), index_of(where, position));
}

/* Copies a list of maps, numbering their `case` as the report does. */
static json_t *renumber(const context *where, const json_t *members)
{
    json_t *copies = json_array();
    EACH_ITEM (member, members) {
        size_t index = index_of(where, value_get(member, "case"));
        json_t *copy = value_copy_map(member);
        value_set(copy, "case", index == SIZE_MAX ? NULL : json_integer((json_int_t)index));
        value_push(copies, copy);
    }
    return copies;
}

/* Only what sets the winner apart: the axes that the race was run over. */
static json_t *raced_title(const json_t *reported, const json_t *finding)
{
    AUTO_JSON json_t *axes = json_object();
    EACH_ITEM (axis, value_get(finding, "over"))
        if (value_get(value_get(reported, "axes"), json_string_value(axis)))
            value_set(axes, json_string_value(axis),
                      value_share(value_get(value_get(reported, "axes"), json_string_value(axis))));
    AUTO_FREE char *title =
        json_object_size(axes) ? value_show_pairs(axes) : results_case_title(reported);
    return value_text(title);
}

static void report_confirmation(const context *where, const json_t *finding, comparison_list *pairs,
                                json_t *best, buffer *sentence)
{
    const json_t *cases = results_list(where->results, "cases"), *settings = where->in->settings;
    table grid = table_new();
    for (size_t i = 0; i < pairs->count; i++) {
        comparison *pair = &pairs->items[i];
        pairing_judge(pair, value_get_number(settings, "alpha", 0.05) / (double)pairs->count,
                      value_get_number(settings, "margin", 0.02));
        json_t *compared = results_add_comparison(where->results, pair, "measure.max_rounds");
        value_set(compared, "confirmation", json_true());
        value_set(compared, "baseline",
                  raced_title(json_array_get(cases, pair->baseline), finding));
        value_set(compared, "variant", raced_title(json_array_get(cases, pair->variant), finding));
        table_add_row(&grid);
        table_set(&grid, (column){"Against", COLUMN_TEXT}, value_get_text(compared, "baseline"));
        table_set_names(&grid, pair->labels);
        table_set_format(&grid, (column){"Rounds", COLUMN_NUMBER, 1}, "%zu", pair->rounds);
        tables_set_comparison(&grid, compared);
        if (!pair->deciding)
            continue;
        bool tied = pair->verdict != VERDICT_FASTER && pair->verdict != VERDICT_SLOWER;
        AUTO_FREE char *speedup = tables_speedup(compared),
                       *labels = value_show_pairs(pair->labels);
        buffer_format(sentence, "; %s %s%s%s (speedup %s)",
                      tied                              ? "tied with"
                      : pair->verdict == VERDICT_FASTER ? "faster than"
                                                        : "slower than",
                      value_get_text(compared, "baseline"), *labels ? " at " : "", labels, speedup);
        if (tied && pair->baseline == pairs->items[0].baseline)
            value_set(best, "tied", json_true());
    }
    AUTO_JSON json_t *winner = raced_title(case_at(where, value_get(finding, "case")), finding);
    AUTO_FREE char *within = value_show_pairs(value_get(finding, "axes"));
    AUTO_FREE char *title = text_format("%s%s%s in fresh paired rounds", json_string_value(winner),
                                        *within ? " for " : "", within);
    table_publish(&grid, where->results, "confirmation", title);
}

/* `confirmation` lists {case, take}: the winner, the runner-up and the baseline. */
static void confirm(const context *where, const json_t *finding, json_t *best, buffer *sentence)
{
    run_list runs[3] = {0};
    series_set figures[LENGTH(runs)] = {0};
    AUTO_COMPARISONS comparison_list pairs = {0};
    const json_t *members = value_get(finding, "confirmation");
    const json_t *definition =
        where->in->entries[json_integer_value(value_get(finding, "case"))].definition;
    for (size_t i = 0; i < LENGTH(runs) && i < json_array_size(members); i++) {
        size_t index = index_of(where, value_get(json_array_get(members, i), "case"));
        runs[i] = store_runs_of_take(
            where->in->db, value_get_text(json_array_get(members, i), "take"), NULL, false);
        figures[i] = series_collect(&runs[i], NULL);
        if (i && index != SIZE_MAX)
            pairing_add(&pairs, index, &figures[i], index_of(where, value_get(finding, "case")),
                        &figures[0], value_get_text(definition, "metric"),
                        value_get(definition, "labels"));
    }
    report_confirmation(where, finding, &pairs, best, sentence);
    if (json_array_size(members) != 1 && !pairs.count)
        buffer_text(sentence, "; that is not confirmed yet");
    for (size_t i = 0; i < LENGTH(runs); i++) {
        series_set_free(&figures[i]);
        run_list_free(&runs[i]);
    }
}

static void add_command(json_t *results, const char *title, const json_t *words)
{
    AUTO_FREE char *line = words_quote(words);
    if (!*line)
        return;
    results_conclude(results, "%s:", title);
    results_conclude(results, "  %s", line);
}

static void add_race(const context *where, const json_t *finding)
{
    const json_t *winner = case_at(where, value_get(finding, "case"));
    if (!winner)
        return;
    json_t *best = json_pack("{s:o, s:o, s:I, s:o, s:b, s:[]}", "name", value_text(where->in->name),
                             "axes", value_copy_map(value_get(winner, "axes")), "case",
                             (json_int_t)index_of(where, value_get(finding, "case")), "command",
                             value_share(value_get(finding, "command")), "tied", false, "race");
    EACH_ITEM (round, value_get(finding, "race"))
        value_push(value_get(best, "race"),
                   json_pack("{s:I, s:o}", "round", (json_int_t)round_index + 1, "entries",
                             renumber(where, round)));
    value_push(results_list(where->results, "best"), best);
    if (value_get(finding, "mixed"))
        results_note(
            where->results,
            "the cases did not all measure the same tests: those that lack one left the race, and "
            "different tests cannot be ranked; keep an axis that changes the test out of --over");
    AUTO_JSON json_t *title = raced_title(winner, finding);
    AUTO_FREE char *within = value_show_pairs(value_get(finding, "axes"));
    AUTO_BUFFER buffer sentence = {0};
    buffer_format(&sentence, "The best%s%s is %s", *within ? " for " : "", within,
                  json_string_value(title));
    confirm(where, finding, best, &sentence);
    results_conclude(where->results, "%s.", sentence.data);
    add_command(where->results, "Its command", value_get(finding, "command"));
    const json_t *use = value_get(value_get(winner, "details"), "use");
    add_command(where->results, text_or(value_get_text(use, "title"), "To use it"),
                value_get(use, "command"));
}

static char *value_title(const json_t *value, bool with_subject)
{
    AUTO_FREE char *shown = value_show(value_get(value, "value"));
    const char *subject = value_get_text(value, "subject");
    if (subject && strlen(shown) >= COMMIT_DIGITS)
        shown[SHOWN_DIGITS] = '\0';
    return subject && with_subject ? text_format("%s (\"%s\")", shown, subject) : text_copy(shown);
}

static void conclude_bisection(json_t *results, const json_t *found)
{
    const char *outcome = value_get_text(found, "outcome");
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
    if (text_equal(outcome, "found"))
        results_conclude(results, "The first %s value%s is %s: a step of %+.1f%%.", direction,
                         place, suspects, 100 * (speedup - 1));
    else if (text_equal(outcome, "suspects"))
        results_conclude(results,
                         "The first %s value%s, a step of %+.1f%%, is one of %zu suspects: %s.",
                         direction, place, 100 * (speedup - 1),
                         json_array_size(value_get(found, "suspects")), suspects);
    else if (text_equal(outcome, "no_difference"))
        results_conclude(results,
                         "The two ends%s could not be shown to differ, so nothing was bisected.",
                         place);
    else
        results_conclude(
            results, "The bisection%s is unfinished: %s.", place,
            text_or(value_get_text(found, "reason"), "the same command goes on with it"));
}

static void add_probes_table(json_t *results, const json_t *found)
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
static void check_single_step(json_t *results, const json_t *found)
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

static void compare_ends(const context *where, const json_t *finding, bool conclude)
{
    const json_t *good = value_get(finding, "good"), *bad = value_get(finding, "bad");
    if (!case_at(where, good) || !case_at(where, bad))
        return;
    const json_t *definition = where->in->entries[json_integer_value(good)].definition,
                 *settings = where->in->settings;
    AUTO_COMPARISONS comparison_list pairs = {0};
    pairing_add(&pairs, index_of(where, good), &where->figures[json_integer_value(good)],
                index_of(where, bad), &where->figures[json_integer_value(bad)],
                value_get_text(definition, "metric"), value_get(definition, "labels"));
    size_t first = json_array_size(results_list(where->results, "comparisons"));
    for (size_t i = 0; i < pairs.count; i++) {
        pairing_judge(&pairs.items[i],
                      value_get_number(settings, "alpha", 0.05) / (double)pairs.count,
                      value_get_number(settings, "margin", 0.02));
        results_add_comparison(where->results, &pairs.items[i], "measure.max_rounds");
    }
    if (conclude)
        conclusion_add(where->results, first);
}

static void add_bisection(const context *where, const json_t *finding)
{
    json_t *found = value_copy_map(value_get(finding, "report"));
    value_set_text(found, "name", where->in->name);
    value_set(found, "values", renumber(where, value_get(found, "values")));
    value_push(results_list(where->results, "first_bad"), found);
    conclude_bisection(where->results, found);
    compare_ends(where, finding, text_equal(value_get_text(found, "outcome"), "no_difference"));
    add_probes_table(where->results, found);
    check_single_step(where->results, found);
}

void findings_add(json_t *results, const campaign *in, const series_set *figures,
                  const size_t *reported_as)
{
    context where = {results, in, figures, reported_as};
    EACH_ITEM (finding, in->findings)
        (text_equal(in->kind, "tune") ? add_race : add_bisection)(&where, finding);
}
