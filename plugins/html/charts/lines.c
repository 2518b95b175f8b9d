/* A numeric axis: one line for each value of a second axis, and a panel for each of the rest. */
#include "html/charts/charts.h"
#include "html/data/dimensions.h"
#include "html/data/points.h"
#include "html/draw/markup.h"
#include "html/draw/plot.h"

struct chart {
    struct plot plot;
    struct dimensions all;
    const struct dimension *colour; /* NULL where each panel has one line */
};

/* Off, on and automatic are no scale. */
static bool is_switch(const struct dimension *dimension)
{
    EACH_MEMBER (value, dimension->values)
        if (!host->match("^(-?1|0)?$", value))
            return false;
    return true;
}

/* How many segments the lines along `x` would have. */
static size_t segments_along(const struct dimension *x, struct dimensions all,
                             const bfw_value *points)
{
    const bfw_value *lines = dimensions_group(dimensions_without(all, x), points);
    size_t segments = 0;
    EACH_MEMBER (key, lines) {
        bfw_value *stops = host->new_map();
        EACH_ITEM (point, host->get(lines, key))
            if (*dimension_value(x, point))
                host->put(stops, dimension_value(x, point), point);
        segments += host->count(stops) ? host->count(stops) - 1 : 0;
    }
    return segments;
}

static const struct dimension *choose_x(struct dimensions all, const bfw_value *points)
{
    const struct dimension *best = NULL;
    size_t most = 1;
    for (size_t i = 0; i < all.count; i++) {
        if (!all.at[i]->numeric || is_switch(all.at[i]))
            continue;
        size_t segments = segments_along(all.at[i], all, points);
        if (segments >= most) {
            most = segments;
            best = all.at[i];
        }
    }
    return best;
}

/* The dimensions that are left for the panels. */
static struct dimensions beside_colour(struct dimensions others, const struct dimension *colour,
                                       const bfw_value *points)
{
    struct dimensions twins =
        colour ? dimensions_twins(others, colour, points) : (struct dimensions){0};
    for (size_t i = 0; i < twins.count; i++)
        others = dimensions_without(others, twins.at[i]);
    return others;
}

/* The compared axis, or else the one that saves most panels, if the styles suffice. */
static const struct dimension *choose_colour(struct dimensions others, const bfw_value *points)
{
    const bfw_value *first_case = host->get(host->at(points, 0), "case");
    const struct dimension *best = NULL;
    size_t fewest = SIZE_MAX;
    for (size_t i = 0; i < others.count; i++) {
        const struct dimension *dimension = others.at[i];
        if (host->count(dimension->values) > PLOT_STYLES)
            continue;
        if (shown_is(first_case, "compared_axis", dimension->name))
            return dimension;
        size_t panels =
            host->count(dimensions_group(beside_colour(others, dimension, points), points));
        if (panels <= fewest) {
            fewest = panels;
            best = dimension;
        }
    }
    return best;
}

/* `points` are sorted by x. */
static struct plot plot_for(FILE *out, const char *x_name, const bfw_value *points)
{
    double *stops = host->alloc(host->count(points) * sizeof *stops);
    size_t count = 0;
    struct range values = RANGE_EMPTY;
    EACH_ITEM (point, points) {
        if (count == 0 || stops[count - 1] != number_at(point, "x"))
            stops[count++] = number_at(point, "x");
        range_add(&values, point_range(point).low);
        range_add(&values, point_range(point).high);
    }
    return (struct plot){out, scale_for_settings(stops, count), scale_for_sizes(values), x_name,
                         shown_at(host->get(host->at(points, 0), "figures"), "unit")};
}

static void draw_line(const struct chart *chart, const bfw_value *points)
{
    size_t count = host->count(points);
    struct mark *marks = host->alloc(count * sizeof *marks);
    EACH_ITEM (point, value_sorted(points, "x")) {
        struct range range = point_range(point);
        const char *tip = text_join(dimensions_name(chart->all, point), "\n", point_summary(point));
        marks[point_index] =
            (struct mark){number_at(point, "x"), point_median(point), range.low, range.high, tip};
    }
    size_t style = chart->colour ? dimension_position(chart->colour, host->at(points, 0)) : 0;
    plot_line(&chart->plot, style, marks, count);
    plot_marks(&chart->plot, style, marks, count);
}

static void draw_legend(FILE *out, struct dimensions coloured, const bfw_value *points)
{
    const struct dimension *only = coloured.count == 1 ? coloured.at[0] : NULL;
    const bfw_value *groups = dimensions_group(coloured, points);
    markup(out, "<ul class=\"legend\">");
    if (only)
        markup(out, "<li class=\"key\">%s</li>", only->name);
    EACH_MEMBER (key, groups) {
        const bfw_value *point = host->at(host->get(groups, key), 0);
        const char *name = only ? dimension_short(only, dimension_value(only, point))
                                : dimensions_name(coloured, point);
        legend_marker(out, dimension_position(coloured.at[0], point), *name ? name : "not set");
    }
    markup(out, "</ul>\n");
}

static void draw_figure(FILE *out, const char *title, const char *shared, const char *x_name,
                        const bfw_value *points)
{
    struct chart chart = {.all = dimensions_of(points)};
    chart.plot = plot_for(out, x_name, value_sorted(points, "x"));
    struct dimensions of_lines = dimensions_without(chart.all, dimensions_find(chart.all, x_name));
    chart.colour = choose_colour(of_lines, points);
    struct dimensions of_panels = beside_colour(of_lines, chart.colour, points);
    const bfw_value *panels = dimensions_group(of_panels, points);

    figure_open(out, host->count(panels) > 1 ? "lines wide" : "lines",
                host->format("%s by %s", title, x_name), points_note(points));
    if (chart.colour)
        draw_legend(out, dimensions_twins(of_lines, chart.colour, points), points);
    markup(out, "<div class=\"fold\"><div class=\"panels\">");
    EACH_MEMBER (panel, panels) {
        const bfw_value *members = host->get(panels, panel);
        const bfw_value *lines = dimensions_group(of_lines, members);
        plot_open(&chart.plot,
                  text_join(shared, ", ", dimensions_name(of_panels, host->at(members, 0))));
        EACH_MEMBER (line, lines)
            draw_line(&chart, host->get(lines, line));
        plot_close(&chart.plot);
    }
    markup(out, "</div></div>");
    figure_close(out);
}

/* Gives each point its "x". A few lone points stay among the lines; many are better off as bars. */
static void sort_out(const struct dimension *x, struct dimensions all, const bfw_value *points,
                     bfw_value *along, bfw_value *rest)
{
    const bfw_value *lines = dimensions_group(dimensions_without(all, x), points);
    size_t lone = 0;
    EACH_MEMBER (key, lines)
        lone += host->count(host->get(lines, key)) == 1;
    EACH_MEMBER (key, lines) {
        const bfw_value *line = host->get(lines, key);
        bool wanted = host->count(line) > 1 || 3 * lone <= host->count(lines);
        EACH_ITEM (point, line) {
            const bfw_value *value = host->get(host->get(point, "place"), x->name);
            host->put((bfw_value *)point, "x", value);
            host->push(wanted && value ? along : rest, point);
        }
    }
}

bool chart_lines_along(FILE *out, const char *title, const char *x_name, const bfw_value *points)
{
    const struct dimension *x = dimensions_find(dimensions_of(points), x_name);
    if (!x || !x->numeric)
        return false;
    EACH_ITEM (point, points)
        host->put((bfw_value *)point, "x", host->get(host->get(point, "place"), x_name));
    draw_figure(out, title, "", x_name, points);
    return true;
}

const bfw_value *chart_lines(FILE *out, const bfw_value *family)
{
    const bfw_value *points = host->get(family, "points");
    struct dimensions all = dimensions_of(points);
    for (const struct dimension *x; (x = choose_x(all, points));) {
        bfw_value *along = host->new_list(), *rest = host->new_list();
        sort_out(x, all, points, along, rest);
        draw_figure(out, shown_at(family, "title"),
                    dimensions_name(dimensions_shared(all, along), host->at(along, 0)), x->name,
                    along);
        points = rest;
    }
    return points;
}
