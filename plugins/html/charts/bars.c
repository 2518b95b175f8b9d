/* A sweep without a numeric axis: one bar for each series. */
#include "html/charts/charts.h"
#include "html/data/dimensions.h"
#include "html/data/points.h"
#include "html/draw/markup.h"
#include "html/draw/numbers.h"
#include "html/draw/rows.h"

#include <string.h>

/* With longer names than this, two such charts do not fit side by side. */
enum { LONGEST_NARROW_NAME = 40 };

static const bfw_value *best_first(const bfw_value *points)
{
    EACH_ITEM (point, points) {
        double sign = text_is(host->get(point, "figures"), "better", "lower") ? 1 : -1;
        host->put((bfw_value *)point, "rank", host->new_number(sign * point_median(point)));
    }
    return value_sorted(points, "rank");
}

static void draw_row(FILE *out, const struct scale *scale, const char *name, const char *colour,
                     const bfw_value *point)
{
    const bfw_value *source = host->get(point, "case"), *figures = host->get(point, "figures");
    row_open(out, "", *name ? name : text_at(source, "name"));
    row_bar(out, colour, scale_position(scale, 0), scale_position(scale, point_median(point)),
            text_join(name, "\n", point_summary(point)));
    if (number_at(figures, "n") > 1)
        row_span(out, "whisker", scale_position(scale, number_at(figures, "min")),
                 scale_position(scale, number_at(figures, "max")));
    row_close(out, number_short(point_median(point)),
              text_is(source, "status", "ok") ? "" : text_at(source, "status"));
}

void chart_bars(FILE *out, const char *title, const bfw_value *points, const bfw_value *best)
{
    if (host->count(points) == 0)
        return;
    bfw_value *winners = host->new_map();
    EACH_ITEM (winner, best)
        host->put(winners, text_at(winner, "case"), winner);

    struct dimensions dimensions = dimensions_of(points);
    struct scale scale = {0};
    bool repeated = false, wide = false;
    EACH_ITEM (point, points) {
        const bfw_value *figures = host->get(point, "figures");
        range_add(&scale.ends, number_at(figures, "min"));
        range_add(&scale.ends, number_at(figures, "max"));
        repeated |= number_at(figures, "n") > 1;
        wide |= strlen(dimensions_name(dimensions, point)) > LONGEST_NARROW_NAME;
    }

    bool raced = host->count(winners) > 0;
    figure_open(out, wide ? "bars wide" : "bars", title,
                host->format("%s.%s%s", point_measure(host->at(points, 0)),
                             repeated ? " Medians; whiskers span the runs." : "",
                             raced ? " The pick is in colour." : ""));
    rows_open(out, NULL);
    EACH_ITEM (point, raced ? best_first(points) : points) {
        bool faint = raced ? !host->get(winners, text_at(point, "index"))
                           : flag_at(host->get(point, "case"), "baseline");
        draw_row(out, &scale, dimensions_name(dimensions, point), faint ? "faint" : "c0", point);
    }
    rows_close(out);
    figure_close(out);
}
