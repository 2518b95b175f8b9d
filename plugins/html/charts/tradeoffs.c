/* The compared metric against what it costs, in quality and in memory, with the front marked. */
#include "html/charts/charts.h"
#include "html/data/dimensions.h"
#include "html/data/points.h"
#include "html/draw/markup.h"
#include "html/draw/numbers.h"
#include "html/draw/plot.h"

#define MIB (1024.0 * 1024)
#define NOTABLE_RATIO 1.05 /* costs that are closer than this are no trade */
#define SAME_COST 0.01     /* a peak of memory is not steadier than this */

struct tradeoff {
    const char *title, *metric, *x_title; /* `metric` is the cost, of which less is better */
    double unit;                          /* what a cost is divided by */
    const bfw_value *front;               /* a search's, by case; NULL where the medians decide */
    struct dimensions names;
    bfw_value *styles; /* by case */
};

static const bfw_value *cost_figures(const bfw_value *point, const char *metric)
{
    return host->get(host->get(host->get(point, "series"), "metrics"), metric);
}

static double merit_of(const bfw_value *point)
{
    return (shown_is(host->get(point, "figures"), "better", "lower") ? -1 : 1) *
           point_median(point);
}

/* Copies with their `cost`, by rising cost; none if all cost about the same. */
static const bfw_value *with_costs(const bfw_value *points, const char *metric)
{
    bfw_value *costed = host->new_list();
    struct range costs = RANGE_EMPTY;
    EACH_ITEM (point, points) {
        double cost = number_at(cost_figures(point, metric), "median");
        if (!isfinite(cost) || shown_is(point, "metric", metric) ||
            !shown_is(host->get(point, "case"), "status", "ok"))
            continue;
        bfw_value *copy = map_copy(host, point);
        host->put(copy, "cost", host->new_number(cost));
        host->push(costed, copy);
        range_add(&costs, cost);
    }
    return costs.high > NOTABLE_RATIO * costs.low ? value_sorted(costed, "cost") : NULL;
}

static bool is_on_front(const struct tradeoff *chart, const bfw_value *panel,
                        const bfw_value *point)
{
    if (chart->front)
        return host->get(chart->front, shown_at(point, "index"));
    double slack = SAME_COST * number_at(point, "cost");
    EACH_ITEM (rival, panel) {
        double saved = number_at(point, "cost") - number_at(rival, "cost"),
               gained = merit_of(rival) - merit_of(point);
        if (((saved >= -slack && gained > 0) || (saved > slack && gained >= 0)) &&
            !host->get(host->get(rival, "case"), "misses"))
            return false;
    }
    return !host->get(host->get(point, "case"), "misses");
}

static struct mark mark_of(const struct tradeoff *chart, const bfw_value *point, bool on_front)
{
    struct range runs = point_range(point);
    double cost = number_at(point, "cost") / chart->unit;
    return (struct mark){cost, point_median(point), runs.low, runs.high,
                         host->format("%s%s\n%s\n%s %s", dimensions_name(chart->names, point),
                                      on_front ? " (on the front)" : "", point_summary(point),
                                      number_short(cost), chart->x_title)};
}

static void draw_panel(FILE *out, const struct tradeoff *chart, const char *title,
                       const bfw_value *panel)
{
    struct range costs = RANGE_EMPTY, values = {0, 0};
    range_add(&costs, 0);
    EACH_ITEM (point, panel) {
        range_add(&costs, number_at(point, "cost") / chart->unit);
        range_add(&values, point_median(point));
        range_add(&values, point_range(point).high);
    }
    struct plot plot = {out, scale_thinned(scale_linear(costs)), scale_linear(values),
                        chart->x_title, shown_at(host->get(host->at(panel, 0), "figures"), "unit")};
    plot.x.ends.low -= plot.x.ends.high / 25; /* a ring at zero must not cover the labels */
    struct mark *marks = host->alloc(host->count(panel) * sizeof *marks),
                *front = host->alloc(host->count(panel) * sizeof *front);
    size_t on_front = 0;
    EACH_ITEM (point, panel) {
        bool leads = is_on_front(chart, panel, point);
        marks[point_index] = mark_of(chart, point, leads);
        if (leads)
            front[on_front++] = marks[point_index];
    }
    plot_open(&plot, title);
    if (!chart->front) /* a search's front may have more aims than a line can join */
        plot_line(&plot, PLOT_FAINT, front, on_front);
    plot_rings(&plot, front, on_front);
    EACH_ITEM (point, panel)
        plot_marks(&plot, (size_t)number_at(chart->styles, shown_at(point, "index")),
                   &marks[point_index], 1);
    plot_close(&plot);
}

/* Where there are too few styles for all, the best of a front get theirs first. */
static const bfw_value *legend_order(const struct tradeoff *chart, const bfw_value *panels,
                                     const bfw_value *points)
{
    bfw_value *leading = host->new_list(), *drawn = host->new_map(), *all = host->new_list();
    EACH_ITEM (panel, panels)
        EACH_ITEM (point, panel) {
            host->put(drawn, shown_at(point, "index"), point);
            host->put((bfw_value *)point, "rank", host->new_number(-merit_of(point)));
            if (is_on_front(chart, panel, point))
                host->push(leading, point);
        }
    EACH_ITEM (point, host->count(drawn) > PLOT_STYLES ? value_sorted(leading, "rank") : NULL)
        host->push(all, point);
    EACH_ITEM (point, points)
        if (host->get(drawn, shown_at(point, "index")))
            host->push(all, point);
    return all;
}

static void draw_legend(FILE *out, const struct tradeoff *chart, const bfw_value *points)
{
    markup(out, "<ul class=\"legend\">");
    EACH_ITEM (point, points) {
        size_t style = host->count(chart->styles);
        if (host->get(chart->styles, shown_at(point, "index")))
            continue;
        host->put(chart->styles, shown_at(point, "index"),
                  host->new_integer(style < PLOT_STYLES ? (int64_t)style : PLOT_FAINT));
        if (style < PLOT_STYLES)
            legend_marker(out, style, dimensions_name(chart->names, point));
    }
    if (host->count(chart->styles) > PLOT_STYLES)
        legend_marker(out, PLOT_FAINT,
                      host->format("%zu more", host->count(chart->styles) - PLOT_STYLES));
    markup(out, "</ul>\n");
}

/* Only figures of one metric and one test trade against each other. */
static const bfw_value *panels_of(const bfw_value *points, const char *metric)
{
    bfw_value *by_labels = host->new_map(), *panels = host->new_list();
    EACH_ITEM (point, points)
        value_gather(by_labels, value_text(host->get(host->get(point, "series"), "labels")), point);
    EACH_MEMBER (labels, by_labels)
        if (with_costs(host->get(by_labels, labels), metric))
            host->push(panels, with_costs(host->get(by_labels, labels), metric));
    return panels;
}

static void draw_figure(FILE *out, struct tradeoff chart, const bfw_value *points)
{
    const bfw_value *panels = panels_of(points, chart.metric);
    if (host->count(panels) == 0)
        return;
    struct dimensions all = dimensions_of(points), labels = all;
    EACH_ITEM (panel, panels)
        labels = dimensions_shared(labels, panel);
    chart.names = all;
    for (size_t i = 0; i < labels.count; i++)
        chart.names = dimensions_without(chart.names, labels.at[i]);
    chart.styles = host->new_map();
    const bfw_value *first = host->at(points, 0);
    bool is_speed = shown_is(host->get(first, "figures"), "unit", "tok/s");
    figure_open(out, host->count(panels) > 1 ? "tradeoff wide" : "tradeoff",
                text_join(is_speed ? "Speed" : shown_at(first, "metric"), " against ", chart.title),
                host->format("%s Further left is better. %s", points_note(points),
                             chart.front ? "Rings mark the front of the search."
                                         : "Rings mark the front: no other case has better "
                                           "medians of both, which is no verdict."));
    draw_legend(out, &chart, legend_order(&chart, panels, points));
    markup(out, "<div class=\"fold\"><div class=\"panels\">");
    EACH_ITEM (panel, panels)
        draw_panel(out, &chart, dimensions_name(labels, host->at(panel, 0)), panel);
    markup(out, "</div></div>");
    figure_close(out);
}

static const bfw_value *front_of(const bfw_value *best)
{
    bfw_value *front = host->new_map();
    EACH_ITEM (search, best)
        EACH_ITEM (index, host->get(search, "front"))
            host->put(front, value_text(index), index);
    return host->count(front) > 0 ? front : NULL;
}

static void draw_costs(FILE *out, const bfw_value *points, const bfw_value *front)
{
    const char *distance = NULL;
    double vram = 0, ram = 0;
    bfw_value *cases = host->new_map();
    EACH_ITEM (point, points) {
        host->put(cases, shown_at(point, "index"), point);
        EACH_MEMBER (name, host->get(host->get(point, "series"), "metrics"))
            distance = flag_at(cost_figures(point, name), "distance") ? name : distance;
        vram = fmax(vram, number_at(cost_figures(point, "vram_bytes"), "median"));
        ram = fmax(ram, number_at(cost_figures(point, "ram_bytes"), "median"));
    }
    if (distance)
        draw_figure(out,
                    (struct tradeoff){"quality", distance,
                                      host->format("distance from the reference (%s)", distance), 1,
                                      front},
                    points);
    /* Any A/B has a peak of memory, and the table says all about two. */
    if (!distance && !front && host->count(cases) < 3)
        return;
    bool large = (vram > 0 ? vram : ram) >= 2048 * MIB;
    draw_figure(out,
                (struct tradeoff){
                    "memory", vram > 0 ? "vram_bytes" : "ram_bytes",
                    host->format("peak %s (%s)", vram > 0 ? "VRAM" : "RAM", large ? "GiB" : "MiB"),
                    large ? 1024 * MIB : MIB, front},
                points);
}

void chart_tradeoffs(FILE *out, const bfw_value *points, const bfw_value *best)
{
    bfw_value *kinds = host->new_map();
    EACH_ITEM (point, points) {
        const bfw_value *source = host->get(point, "case");
        if (host->get(host->get(point, "figures"), "better"))
            value_gather(kinds,
                         host->format("%s\n%s\n%s", shown_at(source, "name"),
                                      shown_at(source, "machine"), point_measure(point)),
                         point);
    }
    EACH_MEMBER (kind, kinds)
        draw_costs(out, host->get(kinds, kind), front_of(best));
}
