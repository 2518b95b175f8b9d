#include "report/notes.h"

#include "base/units.h"
#include "base/words.h"
#include "plan/plan.h"
#include "report/cases.h"
#include "report/metric_cells.h"

#include <math.h>

#define NOTABLE_DRIFT 0.03
enum { MOST_NAMED = 3, MOST_NOTES = 40 };

/* Notes that many cases share are said once. `gathered` maps a note to {cases, runs}. */
static json_t *gather(json_t *gathered, const json_t *reported, const char *note)
{
    AUTO_FREE char *title = value_show_pairs(value_get(reported, "axes"));
    json_t *affected = value_map_at(gathered, note);
    value_set(value_map_at(affected, "cases"), title, NULL);
    return affected;
}

static void gather_drift(json_t *gathered, const json_t *reported)
{
    EACH_ITEM (one, value_get(reported, "machine") ? value_get(reported, "series") : NULL) {
        const json_t *metric =
            value_get(value_get(one, "metrics"), value_get_text(reported, "metric"));
        const json_t *listed = value_get(metric, "values");
        AUTO_FREE double *values = NEW(double, json_array_size(listed));
        EACH_ITEM (value, listed)
            values[value_index] = json_number_value(value);
        if (value_get_number(metric, "min", 0) > 0 &&
            fabs(stats_trend(values, json_array_size(listed))) > NOTABLE_DRIFT) {
            gather(gathered, reported,
                   "the figures drift over the rounds, as when a machine heats up; paired verdicts "
                   "allow for that but medians do not, so raise measure.warmup or set "
                   "measure.cooldown");
            return;
        }
    }
}

static void gather_case(json_t *gathered, const json_t *reported, bool planned)
{
    EACH_ITEM (warning, value_get(reported, "warnings"))
        gather(gathered, reported, text_or(json_string_value(warning), ""));
    if (planned)
        return;
    EACH_ITEM (one, value_get(reported, "runs")) {
        /* By id, since `bfw compare` lists a run once for each of its series. */
        EACH_ITEM (warning, value_get(one, "warnings")) {
            json_t *affected = gather(gathered, reported, text_or(json_string_value(warning), ""));
            value_set(value_map_at(affected, "runs"), text_or(value_get_text(one, "id"), ""), NULL);
        }
        AUTO_FREE char *excluded = value_get_flag(one, "excluded")
                                       ? text_format("a run is excluded from the statistics; `bfw "
                                                     "exclude --undo %s` brings it back",
                                                     value_get_text(one, "id"))
                                       : NULL;
        if (excluded)
            gather(gathered, reported, excluded);
    }
    if (value_get(reported, "stale")) {
        AUTO_FREE char *note = text_format(
            "a stale result was kept (%s); run without --keep-stale to measure it again",
            value_get_text(reported, "stale"));
        gather(gathered, reported, note);
    }
    bool ok = text_equal(value_get_text(reported, "status"), "ok");
    if (ok && value_get_integer(reported, "failed_runs"))
        gather(gathered, reported,
               "some runs failed, and are in no comparison; `bfw log` shows the last");
    if (ok && !value_get_flag(reported, "finished"))
        gather(gathered, reported, "not all rounds have run yet; the same command finishes them");
    gather_drift(gathered, reported);
}

static void write_note(result_set *results, const char *note, const json_t *affected)
{
    const json_t *cases = value_get(affected, "cases");
    AUTO_BUFFER buffer where = {0};
    size_t named = 0, times = json_object_size(value_get(affected, "runs")),
           count = json_object_size(cases);
    bool everywhere =
        count > MOST_NAMED && count == json_array_size(results_list(results, "cases"));
    EACH_MEMBER (title, unused, everywhere ? NULL : cases)
        if (*title && named++ < MOST_NAMED) {
            buffer_separate(&where, "; ");
            buffer_text(&where, title);
        }
    if (everywhere)
        buffer_format(&where, "all %zu cases", count);
    else if (count > MOST_NAMED)
        buffer_format(&where, "; %zu more", count - MOST_NAMED);
    if (times > count)
        buffer_format(&where, "%s%zu runs", where.length ? "; " : "", times);
    results_note(results, "%s%s%s%s", note, where.length ? " [" : "", buffer_view(&where),
                 where.length ? "]" : "");
}

/* The names of the metrics that have a figure, or that a comparison, limit or aim asks for. */
static json_t *metrics_of_interest(result_set *results)
{
    json_t *names = json_object();
    EACH_ITEM (reported, results_list(results, "cases")) {
        value_set(names, text_or(value_get_text(reported, "metric"), ""), json_true());
        EACH_ITEM (miss, value_get(reported, "misses"))
            value_set(names, text_or(value_get_text(miss, "metric"), ""), json_true());
        EACH_ITEM (one, value_get(reported, "series"))
            EACH_MEMBER (name, metric, value_get(one, "metrics"))
                if (value_get_integer(metric, "n"))
                    value_set(names, name, json_true());
    }
    EACH_ITEM (best, results_list(results, "best"))
        EACH_ITEM (aim, value_get(best, "aims"))
            value_set(names, text_or(json_string_value(aim), ""), json_true());
    return names;
}

/* A figure's note says how to read the metric, so it names cases only where some lack it. */
static void add_figure_notes(result_set *results)
{
    AUTO_JSON json_t *notes = json_object(), *measured = json_object(),
                     *of_interest = metrics_of_interest(results);
    EACH_ITEM (reported, results_list(results, "cases"))
        EACH_ITEM (one, value_get(reported, "series"))
            EACH_MEMBER (name, metric, value_get(one, "metrics")) {
                const char *note = value_get_text(metric, "note");
                if (text_equal(name, value_get_text(reported, "metric")))
                    gather(measured, reported, "");
                if (metric_cells_is_often_absent(name) && !value_get(of_interest, name))
                    continue;
                if (note && (value_get(notes, note) || json_object_size(notes) < MOST_NOTES))
                    gather(notes, reported, note);
            }
    size_t all = json_object_size(value_get(value_get(measured, ""), "cases"));
    EACH_MEMBER (note, affected, notes)
        write_note(results, note,
                   json_object_size(value_get(affected, "cases")) < all ? affected : NULL);
}

static void note_mixed_units(result_set *results)
{
    AUTO_JSON json_t *firsts = json_object();
    EACH_ITEM (reported, results_list(results, "cases"))
        EACH_ITEM (one, value_get(reported, "series"))
            EACH_MEMBER (name, metric, value_get(one, "metrics")) {
                if (!value_get(firsts, name))
                    value_set(firsts, name, value_share(metric));
                const json_t *first = value_get(firsts, name);
                if (plan_metrics_agree(first, metric))
                    continue;
                AUTO_FREE char *a = plan_describe_metric(name, first),
                               *b = plan_describe_metric(name, metric);
                results_note(
                    results,
                    "some rows hold %s and others %s; they are neither converted nor compared", a,
                    b);
            }
}

void notes_add(result_set *results)
{
    AUTO_JSON json_t *gathered = json_object();
    bool planned = text_equal(value_get_text(results->json, "view"), "plan");
    EACH_ITEM (reported, results_list(results, "cases"))
        gather_case(gathered, reported, planned);
    size_t written = 0;
    EACH_MEMBER (note, affected, gathered)
        if (written++ < MOST_NOTES)
            write_note(results, note, affected);
    if (written > MOST_NOTES)
        results_note(results, "%zu more notes are in the cases and runs of `bfw report -r json`",
                     written - MOST_NOTES);
    if (planned) /* a plan shows no figures */
        return;
    add_figure_notes(results);
    note_mixed_units(results);
}

static bool is_wider(const json_t *ends, double precision)
{
    double low = json_number_value(json_array_get(ends, 0)),
           high = json_number_value(json_array_get(ends, 1));
    return !(low > 0 && high > 0 && log(high / low) / 2 < log1p(precision));
}

void notes_check_precision(result_set *results, size_t first_case, size_t first_comparison,
                           double precision)
{
    const json_t *cases = results_list(results, "cases");
    bool missed = false;
    for (size_t i = first_comparison; i < results->pair_count; i++) {
        const reported_pair *pair = &results->pairs[i];
        missed |= pair->deciding && cases_is_done(results_case(results, pair->variant)) &&
                  !((pair->speedup.high - pair->speedup.low) / 2 < log1p(precision));
    }
    EACH_ITEM (reported, cases) {
        bool alone = reported_index >= first_case && !value_get(reported, "variant");
        EACH_ITEM (one, alone && cases_is_done(reported) ? value_get(reported, "series") : NULL) {
            const json_t *metric =
                value_get(value_get(one, "metrics"), value_get_text(reported, "metric"));
            missed |= metric && is_wider(value_get(metric, "ci"), precision);
        }
    }
    if (missed)
        results_note(results,
                     "the rounds ended before every interval was within the precision of %s; raise "
                     "measure.max_rounds, or the budget if there is one",
                     units_show_percent(precision).text);
}
