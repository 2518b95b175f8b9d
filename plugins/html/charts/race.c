/* The race of `bfw tune`: a line for each case, which ends where the case dropped out. */
#include "html/charts/charts.h"
#include "html/data/dimensions.h"
#include "html/data/points.h"
#include "html/draw/markup.h"
#include "html/draw/numbers.h"
#include "html/draw/plot.h"

/* This many get a colour and a name. */
enum { LEADERS = 4 };

/* A point for each case, with its `laps` as {round, entry}: the winner, then by how long they
 * lasted and their last score. */
static const bfw_value *rank_entrants(const bfw_value *cases, const bfw_value *best)
{
    bfw_value *laps = host->new_map(), *entrants = host->new_list();
    EACH_ITEM (round, host->get(best, "race")) {
        EACH_ITEM (entry, host->get(round, "entries")) {
            bfw_value *lap = host->new_map();
            host->put(lap, "round", host->get(round, "round"));
            host->put(lap, "entry", entry);
            if (host->get(entry, "value"))
                value_gather(laps, shown_at(entry, "case"), lap);
        }
    }
    EACH_MEMBER (key, laps) {
        const bfw_value *own = host->get(laps, key), *last = host->at(own, host->count(own) - 1);
        const bfw_value *entry = host->get(last, "entry");
        double merit = number_at(last, "round") + fmax(tanh(number_at(entry, "score")), -1) / 4;
        bfw_value *point = map_copy(host, value_indexed(cases, entry, "case"));
        host->put(point, "laps", own);
        host->put(point, "rank", host->new_number(shown_is(best, "case", key) ? -1e9 : -merit));
        host->push(entrants, point);
    }
    return value_sorted(entrants, "rank");
}

static const char *unit_of(const bfw_value *source)
{
    EACH_ITEM (series, host->get(source, "series")) {
        const bfw_value *figures =
            host->get(host->get(series, "metrics"), shown_at(source, "metric"));
        if (figures)
            return shown_at(figures, "unit");
    }
    return "";
}

/* A race ranks a case by one figure, which then is that of none of its tests. */
static const char *reading_note(const bfw_value *source)
{
    const char *metric = shown_at(source, "metric");
    size_t tests = 0;
    EACH_ITEM (series, host->get(source, "series"))
        tests += host->get(host->get(series, "metrics"), metric) != NULL;
    return host->format("%s%s. A line ends where its case left the race.", metric,
                        tests > 1 ? ", as the geometric mean of the tests that decide" : "");
}

static struct plot plot_for(FILE *out, const bfw_value *entrants)
{
    struct range rounds = RANGE_EMPTY, values = RANGE_EMPTY;
    EACH_ITEM (entrant, entrants) {
        EACH_ITEM (lap, host->get(entrant, "laps")) {
            range_add(&rounds, number_at(lap, "round"));
            range_add(&values, number_at(host->get(lap, "entry"), "value"));
        }
    }
    return (struct plot){out, scale_for_counts(rounds), scale_linear(values), "round",
                         unit_of(host->get(host->at(entrants, 0), "case"))};
}

static void draw_entrant(const struct plot *plot, size_t style, const char *name,
                         const bfw_value *laps)
{
    size_t count = host->count(laps);
    struct mark *marks = host->alloc(count * sizeof *marks);
    for (size_t i = 0; i < count; i++) {
        marks[i].x = number_at(host->at(laps, i), "round");
        marks[i].y = number_at(host->get(host->at(laps, i), "entry"), "value");
        marks[i].tip = host->format("%s\nround %g: %s %s", name, marks[i].x,
                                    number_exact(marks[i].y), plot->y_title);
    }
    plot_line(plot, style, marks, count);
    plot_marks(plot, style, marks, count);
}

static void draw_legend(FILE *out, const bfw_value *best, struct dimensions dimensions,
                        const bfw_value *entrants)
{
    size_t count = host->count(entrants);
    markup(out, "<ul class=\"legend\">");
    for (size_t i = 0; i < count && i < LEADERS; i++) {
        const bfw_value *entrant = host->at(entrants, i);
        bool won = shown_is(best, "case", shown_at(entrant, "index"));
        legend_marker(
            out, i, text_join(dimensions_name(dimensions, entrant), " ", won ? "(the pick)" : ""));
    }
    if (count > LEADERS)
        legend_marker(out, PLOT_FAINT, host->format("%zu more", count - LEADERS));
    markup(out, "</ul>\n");
}

static void draw_race(FILE *out, const bfw_value *cases, struct dimensions all,
                      const bfw_value *best)
{
    const bfw_value *entrants = rank_entrants(cases, best);
    size_t count = host->count(entrants);
    if (count == 0)
        return;
    struct dimensions dimensions = dimensions_of(entrants);
    const char *group = dimensions_name(dimensions_shared(all, entrants), host->at(entrants, 0));
    struct plot plot = plot_for(out, entrants);
    figure_open_folded(out, "race", text_join("The race", ": ", group),
                       reading_note(host->get(host->at(entrants, 0), "case")));
    draw_legend(out, best, dimensions, entrants);
    plot_open(&plot, "");
    for (size_t i = count; i-- > 0;) { /* the winner last, and so on top */
        const bfw_value *entrant = host->at(entrants, i);
        draw_entrant(&plot, i < LEADERS ? i : PLOT_FAINT, dimensions_name(dimensions, entrant),
                     host->get(entrant, "laps"));
    }
    plot_close(&plot);
    figure_close_folded(out);
}

void chart_race(FILE *out, const bfw_value *report)
{
    if (host->count(host->get(report, "best")) == 0)
        return;
    const bfw_value *cases = points_of_cases(host->get(report, "cases"));
    struct dimensions all = dimensions_of(cases);
    EACH_ITEM (best, host->get(report, "best"))
        if (!shown_is(best, "method", "model"))
            draw_race(out, cases, all, best);
}
