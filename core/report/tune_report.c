#include "report/tune_report.h"

#include "base/units.h"
#include "base/words.h"
#include "report/confirmation_report.h"
#include "report/limits_report.h"
#include "report/table.h"

#include <math.h>

enum { MOST_TRIED_SHOWN = 10, MOST_FRONT_NAMED = 4 };

static void flag_cases(bool *flags, size_t count, const json_t *members)
{
    EACH_ITEM (member, members)
        if ((size_t)value_get_integer(member, "case") < count)
            flags[value_get_integer(member, "case")] = true;
}

static bool is_of_search(const stored_case *stored, const json_t *finding)
{
    EACH_MEMBER (axis, value, value_get(finding, "axes"))
        if (!json_equal(value, json_object_get(value_get(stored->definition, "axes"), axis)))
            return false;
    return true;
}

bool tune_report_hide_untried(const campaign *loaded)
{
    AUTO_FREE bool *tried = NEW(bool, loaded->count);
    bool any = false;
    EACH_ITEM (finding, loaded->findings) {
        any |= value_get(finding, "trail") != NULL;
        flag_cases(tried, loaded->count, value_get(finding, "trail"));
    }
    EACH_ITEM (finding, any ? loaded->findings : NULL)
        for (size_t i = 0; !value_get(finding, "trail") && i < loaded->count; i++)
            tried[i] |= is_of_search(&loaded->cases[i], finding);
    for (size_t i = 0; any && i < loaded->count; i++)
        loaded->cases[i].hidden |= !tried[i];
    return any;
}

static size_t count_tried(const section *where, const json_t *finding)
{
    AUTO_FREE bool *tried = NEW(bool, where->loaded->count);
    flag_cases(tried, where->loaded->count, value_get(finding, "trail"));
    flag_cases(tried, where->loaded->count, json_array_get(value_get(finding, "race"), 0));
    size_t count = 0;
    for (size_t i = 0; i < where->loaded->count; i++)
        count += tried[i];
    return count;
}

static json_t *describe_best(const section *where, const json_t *finding, const json_t *winner)
{
    json_t *best = json_pack(
        "{s:o, s:o, s:I, s:o, s:b, s:[], s:o, s:b, s:o}", "name", value_text(where->loaded->name),
        "axes", value_copy_map(value_get(winner, "axes")), "case",
        (json_int_t)findings_index(where, value_get(finding, "case")), "command",
        value_share(value_get(finding, "command")), "tied", false, "race", "method",
        value_text(text_or(value_get_text(finding, "method"), "race")), "out_of_time",
        value_get_flag(finding, "out_of_time"), "effects",
        value_get(finding, "effects") ? value_share(value_get(finding, "effects")) : json_array());
    EACH_ITEM (round, value_get(finding, "race"))
        value_push(value_get(best, "race"),
                   json_pack("{s:I, s:o}", "round", (json_int_t)round_index + 1, "entries",
                             findings_renumber(where, round)));
    if (value_get(finding, "aims")) {
        value_set(best, "aims", value_share(value_get(finding, "aims")));
        value_list_at(best, "front");
    }
    EACH_ITEM (position, value_get(finding, "front"))
        if (findings_case(where, position))
            value_push(value_list_at(best, "front"),
                       json_integer((json_int_t)findings_index(where, position)));
    return best;
}

static void add_command(result_set *results, const char *title, const json_t *words)
{
    AUTO_FREE char *line = words_quote(words);
    if (!*line)
        return;
    results_conclude(results, "%s:", title);
    results_conclude(results, "  %s", line);
}

static void conclude_front(const section *where, const json_t *finding)
{
    AUTO_JSON json_t *others = json_array();
    EACH_ITEM (position, value_get(finding, "front")) {
        AUTO_FREE char *title = findings_phrase(finding, findings_case(where, position), NULL);
        value_push(others, value_text(title));
    }
    AUTO_FREE char *listed = words_join(others, "; "),
                   *aims = words_join(value_get(finding, "aims"), " and ");
    bool by_several_axes = json_array_size(value_get(finding, "varied")) > 1;
    if (json_array_size(others) > (by_several_axes ? 1 : MOST_FRONT_NAMED))
        results_conclude(where->results,
                         "On the front of %s are %zu cases, which the table of finalists marks.",
                         aims, json_array_size(others));
    else if (*listed)
        results_conclude(where->results, "On the front of %s: %s.", aims, listed);
}

static void conclude_effects(result_set *results, const json_t *finding)
{
    AUTO_BUFFER buffer large = {0}, small = {0};
    EACH_ITEM (effect, value_get(finding, "effects")) {
        const char *axis = text_or(value_get_text(effect, "axis"), "");
        AUTO_FREE char *worst = value_show(value_get(effect, "worst"));
        buffer *into = value_get_flag(effect, "mattered") ? &large : &small;
        buffer_separate(into, ", ");
        buffer_text(into, axis);
        if (into == &large && value_get(effect, "speedup"))
            buffer_format(into, " (%.0f%% over %s=%s)",
                          100 * (value_get_number(effect, "speedup", 1) - 1), axis, worst);
    }
    if (json_array_size(value_get(finding, "varied")) < 2 || !(large.length + small.length))
        return;
    results_conclude(results, "Near that case, by the search's estimates, %s%s%s%s%s%s.",
                     large.length ? "what mattered was " : "", buffer_view(&large),
                     large.length && small.length ? "; " : "", buffer_view(&small),
                     small.length ? " made" : "", small.length ? " little difference" : "");
}

static bool is_finalist(const json_t *finding, const json_t *entry)
{
    EACH_ITEM (finalist, value_get(finding, "confirmation"))
        if (json_equal(value_get(finalist, "case"), value_get(entry, "case")))
            return true;
    return false;
}

/* These ran once or twice, at different times, so they get a table of their own. */
static void add_tried_table(const section *where, const json_t *finding)
{
    table grid = table_new();
    size_t shown = 0;
    bool several_tests = false;
    EACH_ITEM (entry, json_array_get(value_get(finding, "race"), 0)) {
        const json_t *reported = findings_case(where, value_get(entry, "case"));
        if (!reported || is_finalist(finding, entry) || shown++ >= MOST_TRIED_SHOWN)
            continue;
        several_tests |= json_array_size(value_get(reported, "series")) > 1;
        findings_add_row(&grid, finding, reported);
        table_set(&grid, (column){text_or(value_get_text(reported, "metric"), ""), COLUMN_NUMBER},
                  units_show_figure(value_get_number(entry, "value", NAN)).text);
        table_set(&grid, (column){"Standing", COLUMN_TEXT},
                  value_get(reported, "misses") ? "outside the limits" : NULL);
    }
    AUTO_FREE char *place = findings_place(finding);
    AUTO_FREE char *title =
        text_format("Other cases that were tried%s (%zu of %zu): single runs, not compared%s",
                    place, shown < MOST_TRIED_SHOWN ? shown : MOST_TRIED_SHOWN, shown,
                    several_tests ? "; geometric means of the tests that decide" : "");
    table_publish(&grid, where->results, "tried", title);
}

static bool has_figure(const json_t *reported, const json_t *labels, const char *metric)
{
    EACH_ITEM (one, value_get(reported, "series"))
        if (json_equal(value_get(one, "labels"), labels))
            return value_get_integer(value_get(value_get(one, "metrics"), metric), "n") > 0;
    return false;
}

/* A figure that no case has in a series is not meant to be there. */
static void note_gap(const section *where, const json_t *finding, const json_t *winner,
                     const char *metric)
{
    const stored_case *stored = &where->loaded->cases[value_get_integer(finding, "case")];
    EACH_ITEM (one, value_get(winner, "series")) {
        const json_t *labels = value_get(one, "labels");
        if (!series_matches(labels, value_get(stored->definition, "labels")) ||
            has_figure(winner, labels, metric))
            continue;
        bool elsewhere = false;
        EACH_ITEM (other, results_list(where->results, "cases"))
            elsewhere |= json_equal(value_get(other, "name"), value_get(winner, "name")) &&
                         has_figure(other, labels, metric);
        AUTO_FREE char *place = findings_place(finding), *test = value_show_pairs(labels);
        if (elsewhere && *test)
            results_note(where->results,
                         "the best%s has no %s at %s, though other cases do, so no limit or aim "
                         "was checked there",
                         place, metric, test);
    }
}

static void conclude_winner(const section *where, const json_t *finding, const json_t *winner)
{
    json_t *best = describe_best(where, finding, winner);
    value_push(results_list(where->results, "best"), best);
    AUTO_FREE char *title = findings_phrase(finding, winner, NULL),
                   *place = findings_place(finding);
    AUTO_BUFFER buffer sentence = {0};
    buffer_format(&sentence, "The best%s%s%s is %s",
                  value_get(finding, "out_of_time") ? " so far" : "",
                  value_get(finding, "limits") ? " within the limits" : "", place, title);
    confirmation_report_add(where, finding, best, &sentence);
    results_conclude(where->results, "%s.", sentence.data);
    EACH_MEMBER (metric, unused, value_get(finding, "limits"))
        note_gap(where, finding, winner, metric);
    EACH_ITEM (aim, value_get(finding, "aims"))
        note_gap(where, finding, winner, json_string_value(aim));
    conclude_front(where, finding);
    conclude_effects(where->results, finding);
    add_command(where->results, "Its command", value_get(finding, "command"));
    const json_t *use = value_get(value_get(winner, "details"), "use");
    add_command(where->results, text_or(value_get_text(use, "title"), "To use it"),
                value_get(use, "command"));
}

static void conclude_without_winner(const section *where, const json_t *finding)
{
    confirmation_report_add(where, finding, NULL, NULL);
    AUTO_FREE char *place = findings_place(finding);
    if (value_get_flag(finding, "ended")) {
        where->results->has_wrong |=
            value_get(finding, "limits") || value_get(finding, "out_of_time");
        if (!limits_report_nearest(where, finding))
            results_conclude(where->results, "No case%s gave a result.", place);
        return;
    }
    const json_t *leader = findings_case(where, value_get(finding, "leader"));
    AUTO_FREE char *title = leader ? findings_phrase(finding, leader, NULL) : NULL;
    where->results->has_pending = true;
    results_conclude(where->results, "The search%s is unfinished%s%s%s.", place,
                     leader ? "; so far " : "", text_or(title, ""),
                     leader ? " leads, which is not confirmed" : "");
}

/* An earlier search of the same configuration may have run cases that --only kept from this one. */
static void note_narrowing(const section *where, const json_t *finding, const char *place)
{
    long long shown = 0, searched = value_get_integer(finding, "cases");
    EACH_OF (const stored_case, stored, where->loaded->cases, where->loaded->count)
        shown += !stored->hidden && stored->runs.count && is_of_search(stored, finding);
    if (searched && shown > searched)
        results_note(where->results,
                     "--only limited the newest search%s to %lld of these %lld cases, so a better "
                     "one may be among the others",
                     place, searched, shown);
}

static void add_notes(const section *where, const json_t *finding)
{
    AUTO_FREE char *place = findings_place(finding);
    if (value_get(finding, "mixed"))
        results_note(
            where->results,
            "the cases did not all measure the same tests: those that lack one were left "
            "out, and different tests cannot be ranked; keep an axis that changes the test "
            "out of --over");
    note_narrowing(where, finding, place);
    size_t tried = count_tried(where, finding);
    if (value_get(finding, "trail") && (int64_t)tried < value_get_integer(finding, "cases"))
        results_note(where->results,
                     "the search%s tried %zu of %lld cases, chosen by a model, so a better one may "
                     "be among the others; --race runs them all",
                     place, tried, (long long)value_get_integer(finding, "cases"));
    if (value_get(finding, "out_of_time"))
        results_note(where->results,
                     "measure.budget ended the search%s early; with a larger one it goes on",
                     place);
}

void tune_report_add(const section *where, const json_t *finding)
{
    limits_report_mark(where, finding);
    const json_t *winner = findings_case(where, value_get(finding, "case"));
    if (winner)
        conclude_winner(where, finding, winner);
    else if (!value_get(finding, "case"))
        conclude_without_winner(where, finding);
    if (value_get(finding, "trail"))
        add_tried_table(where, finding);
    add_notes(where, finding);
}
