#include "report/race_report.h"

#include "base/words.h"
#include "report/cases.h"
#include "report/comparisons.h"
#include "report/tables.h"

#include <math.h>

/* Only what sets the winner apart: the axes that the race was run over. */
static json_t *raced_title(const json_t *reported, const json_t *finding)
{
    AUTO_JSON json_t *axes = json_object();
    EACH_ITEM (axis, value_get(finding, "over"))
        if (value_get(value_get(reported, "axes"), json_string_value(axis)))
            value_set(axes, json_string_value(axis),
                      value_share(value_get(value_get(reported, "axes"), json_string_value(axis))));
    AUTO_FREE char *title = json_object_size(axes) ? value_show_pairs(axes) : cases_title(reported);
    return value_text(title);
}

static void report_confirmation(const section *where, const json_t *finding, comparison_list *pairs,
                                json_t *best, buffer *sentence)
{
    group_rules rules = group_rules_read(where->loaded->settings, NAN);
    judge_group(pairs, &rules);
    table grid = table_new();
    EACH_COMPARISON (pair, *pairs) {
        reported_pair *compared = comparisons_add(where->results, pair, NULL);
        AUTO_JSON json_t *rival =
                             raced_title(results_case(where->results, pair->baseline), finding),
                         *pick = raced_title(results_case(where->results, pair->variant), finding);
        comparisons_set_confirmation(compared, json_string_value(rival), json_string_value(pick));
        table_add_row(&grid);
        table_set(&grid, (column){"Against", COLUMN_TEXT}, compared->baseline_title);
        table_set_names(&grid, pair->labels);
        table_set_format(&grid, (column){"Rounds", COLUMN_NUMBER, 1}, "%zu", pair->rounds);
        tables_set_comparison(&grid, compared);
        if (!pair->deciding)
            continue;
        bool tied = pair->verdict != VERDICT_FASTER && pair->verdict != VERDICT_SLOWER;
        AUTO_FREE char *speedup = comparisons_speedup(compared),
                       *labels = value_show_pairs(pair->labels);
        buffer_format(sentence, "; %s %s%s%s (speedup %s)",
                      tied                              ? "tied with"
                      : pair->verdict == VERDICT_FASTER ? "faster than"
                                                        : "slower than",
                      compared->baseline_title, *labels ? " at " : "", labels, speedup);
        if (tied && pair->baseline == pairs->items[0].baseline)
            value_set(best, "tied", json_true());
    }
    AUTO_JSON json_t *winner =
        raced_title(findings_case(where, value_get(finding, "case")), finding);
    AUTO_FREE char *within = value_show_pairs(value_get(finding, "axes"));
    AUTO_FREE char *title = text_format("%s%s%s in fresh paired rounds", json_string_value(winner),
                                        *within ? " for " : "", within);
    table_publish(&grid, where->results, "confirmation", title);
}

/* `confirmation` lists {case, take}: the winner, the runner-up and the baseline. */
static void confirm(const section *where, const json_t *finding, json_t *best, buffer *sentence)
{
    run_list runs[3] = {0};
    series_set figures[LENGTH(runs)] = {0};
    AUTO_COMPARISONS comparison_list pairs = {0};
    const json_t *members = value_get(finding, "confirmation");
    const json_t *definition =
        where->loaded->cases[json_integer_value(value_get(finding, "case"))].definition;
    for (size_t i = 0; i < LENGTH(runs) && i < json_array_size(members); i++) {
        size_t index = findings_index(where, value_get(json_array_get(members, i), "case"));
        runs[i] = store_runs_of_take(
            where->loaded->db, value_get_text(json_array_get(members, i), "take"), NULL, false);
        figures[i] = series_collect(&runs[i], NULL);
        if (i && index != SIZE_MAX)
            pairing_add(&pairs, index, &figures[i],
                        findings_index(where, value_get(finding, "case")), &figures[0],
                        value_get_text(definition, "metric"), value_get(definition, "labels"));
    }
    report_confirmation(where, finding, &pairs, best, sentence);
    if (json_array_size(members) != 1 && !pairs.count)
        buffer_text(sentence, "; that is not confirmed yet");
    for (size_t i = 0; i < LENGTH(runs); i++) {
        series_set_free(&figures[i]);
        run_list_free(&runs[i]);
    }
}

static void add_command(result_set *results, const char *title, const json_t *words)
{
    AUTO_FREE char *line = words_quote(words);
    if (!*line)
        return;
    results_conclude(results, "%s:", title);
    results_conclude(results, "  %s", line);
}

void race_report_add(const section *where, const json_t *finding)
{
    const json_t *winner = findings_case(where, value_get(finding, "case"));
    if (!winner)
        return;
    json_t *best =
        json_pack("{s:o, s:o, s:I, s:o, s:b, s:[]}", "name", value_text(where->loaded->name),
                  "axes", value_copy_map(value_get(winner, "axes")), "case",
                  (json_int_t)findings_index(where, value_get(finding, "case")), "command",
                  value_share(value_get(finding, "command")), "tied", false, "race");
    EACH_ITEM (round, value_get(finding, "race"))
        value_push(value_get(best, "race"),
                   json_pack("{s:I, s:o}", "round", (json_int_t)round_index + 1, "entries",
                             findings_renumber(where, round)));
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
