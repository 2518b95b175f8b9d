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
        double sign = shown_is(host->get(point, "figures"), "better", "lower") ? 1 : -1;
        host->put((bfw_value *)point, "rank", host->new_number(sign * point_median(point)));
        host->put((bfw_value *)point, "tier", host->new_integer(flag_at(point, "unconfirmed")));
    }
    return value_sorted(value_sorted(points, "rank"), "tier");
}

static void draw_row(FILE *out, const struct scale *scale, const char *name, const char *colour,
                     const bfw_value *point)
{
    const bfw_value *source = host->get(point, "case");
    struct range range = point_range(point);
    row_open(out, flag_at(point, "unconfirmed") ? "unconfirmed" : "",
             *name ? name : shown_at(source, "name"));
    row_bar(out, colour, scale_position(scale, 0), scale_position(scale, point_median(point)),
            text_join(name, "\n", point_summary(point)));
    if (range.low < range.high)
        row_span(out, "whisker", scale_position(scale, range.low),
                 scale_position(scale, range.high));
    row_close(out, number_short(point_median(point)),
              shown_is(source, "status", "ok") ? "" : shown_at(source, "status"));
}

void chart_bars(FILE *out, const bfw_value *family, const bfw_value *points, const bfw_value *best)
{
    if (host->count(points) == 0)
        return;
    bfw_value *winners = host->new_map();
    EACH_ITEM (winner, best)
        host->put(winners, shown_at(winner, "case"), winner);

    struct dimensions dimensions = dimensions_of(host->get(family, "points"));
    struct scale scale = {0};
    bool wide = false, raced = host->count(winners) > 0;
    EACH_ITEM (point, points) {
        range_add(&scale.ends, point_median(point));
        range_add(&scale.ends, point_range(point).low);
        range_add(&scale.ends, point_range(point).high);
        wide |= strlen(dimensions_name(dimensions, point)) > LONGEST_NARROW_NAME;
    }

    figure_open(out, wide ? "bars wide" : "bars", shown_at(family, "title"),
                text_join(points_note(points), " ", raced ? "The pick is in colour." : ""));
    rows_open(out, NULL);
    bool divided = false;
    EACH_ITEM (point, raced ? best_first(points) : points) {
        if (flag_at(point, "unconfirmed") && !divided)
            markup(out, "<h3>Not confirmed: these ran only in the race, some of them once</h3>");
        divided = flag_at(point, "unconfirmed");
        bool faint = raced ? !host->get(winners, shown_at(point, "index"))
                           : flag_at(host->get(point, "case"), "baseline");
        draw_row(out, &scale, dimensions_name(dimensions, point), faint ? "faint" : "c0", point);
    }
    rows_close(out);
    figure_close(out);
}
