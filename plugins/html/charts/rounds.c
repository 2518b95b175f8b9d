/* Every round's value of every variant, in the order measured: noise, drift and outliers. */
#include "html/charts/charts.h"
#include "html/data/dimensions.h"
#include "html/data/points.h"
#include "html/draw/markup.h"
#include "html/draw/numbers.h"
#include "html/draw/plot.h"

static void draw_variant(const struct plot *plot, size_t style, const bfw_value *point)
{
    const bfw_value *figures = host->get(point, "figures"), *values = host->get(figures, "values");
    size_t count = host->count(values);
    struct mark *marks = host->alloc((count + 1) * sizeof *marks);
    for (size_t i = 0; i < count; i++) {
        marks[i].x = host->number(host->at(host->get(figures, "rounds"), i));
        marks[i].y = host->number(host->at(values, i));
        marks[i].tip = host->format("%s, round %g\n%s %s", point_variant(point), marks[i].x,
                                    number_exact(marks[i].y), shown_at(figures, "unit"));
    }
    plot_line(plot, style, marks, count);
    plot_marks(plot, style, marks, count);
}

static void draw_panel(FILE *out, const char *title, const bfw_value *points,
                       const bfw_value *styles)
{
    struct range rounds = RANGE_EMPTY, values = RANGE_EMPTY;
    EACH_ITEM (point, points) {
        const bfw_value *figures = host->get(point, "figures");
        EACH_ITEM (value, host->get(figures, "values"))
            range_add(&values, host->number(value));
        EACH_ITEM (round, host->get(figures, "rounds"))
            range_add(&rounds, host->number(round));
    }
    struct plot plot = {out, scale_for_counts(rounds), scale_linear(values), "round",
                        shown_at(host->get(host->at(points, 0), "figures"), "unit")};
    plot_open(&plot, title);
    EACH_ITEM (point, points)
        draw_variant(&plot, (size_t)host->integer(host->get(styles, point_variant(point))), point);
    plot_close(&plot);
}

static const bfw_value *draw_legend(FILE *out, const bfw_value *points)
{
    bfw_value *styles = host->new_map();
    markup(out, "<ul class=\"legend\">");
    EACH_ITEM (point, points) {
        if (host->get(styles, point_variant(point)))
            continue;
        size_t style = host->count(styles);
        host->put(styles, point_variant(point), host->new_integer((int64_t)style));
        legend_marker(out, style, point_variant(point));
    }
    markup(out, "</ul>\n");
    return styles;
}

static void draw_figure(FILE *out, const bfw_value *points)
{
    const bfw_value *first = host->at(points, 0);
    struct dimensions all = dimensions_of(points);
    const char *compared = shown_at(host->get(first, "case"), "compared_axis");
    struct dimensions others = dimensions_without(all, dimensions_find(all, compared));
    const bfw_value *panels = dimensions_group(others, points);

    figure_open_folded(out, "rounds", "Every round",
                       host->format("%s. One mark for each run.", point_measure(first)));
    const bfw_value *styles = draw_legend(out, points);
    markup(out, "<div class=\"panels\">");
    EACH_MEMBER (key, panels) {
        const bfw_value *panel = host->get(panels, key);
        draw_panel(out, dimensions_name(others, host->at(panel, 0)), panel, styles);
    }
    markup(out, "</div>");
    figure_close_folded(out);
}

bool chart_rounds(FILE *out, const bfw_value *report, const bfw_value *points)
{
    bfw_value *paired = host->new_map(), *figures = host->new_map();
    bool all_drawn = true;
    EACH_ITEM (comparison, host->get(report, "comparisons")) {
        if (!flag_at(comparison, "paired") || !(number_at(comparison, "rounds") > 1))
            continue;
        host->put(paired, shown_at(comparison, "baseline_case"), comparison);
        host->put(paired, shown_at(comparison, "variant_case"), comparison);
    }
    EACH_ITEM (point, points) {
        const char *compared = shown_at(host->get(point, "case"), "compared_axis");
        if (host->get(paired, shown_at(point, "index")))
            value_gather(figures, host->format("%s\n%s", point_measure(point), compared), point);
        else
            all_drawn = false;
    }
    EACH_MEMBER (key, figures)
        draw_figure(out, host->get(figures, key));
    return all_drawn;
}
