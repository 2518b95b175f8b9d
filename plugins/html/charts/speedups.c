/* Each comparison's speedup and interval, about a line at 1×. */
#include "html/charts/charts.h"
#include "html/data/dimensions.h"
#include "html/data/points.h"
#include "html/draw/markup.h"
#include "html/draw/numbers.h"
#include "html/draw/rows.h"

#include <string.h>

/* An early interval can be vast. It is cut at this factor, or it would hide all the others. */
static const double widest_reach = 3;

static double interval_end(const bfw_value *comparison, size_t end)
{
    return host->number(host->at(host->get(comparison, "ci"), end));
}

static struct scale speedup_scale(const bfw_value *points)
{
    struct range range = RANGE_EMPTY;
    EACH_ITEM (point, points) {
        const bfw_value *comparison = host->get(point, "comparison");
        double speedup = number_at(comparison, "speedup");
        range_add(&range, speedup);
        range_add(&range, 1 + number_at(comparison, "margin"));
        range_add(&range, 1 / (1 + number_at(comparison, "margin")));
        if (interval_end(comparison, 0) > 0)
            range_add(&range, fmax(interval_end(comparison, 0), speedup / widest_reach));
        if (interval_end(comparison, 1) > 0)
            range_add(&range, fmin(interval_end(comparison, 1), speedup * widest_reach));
    }
    return scale_for_ratios(range);
}

static const char *interval_text(const bfw_value *comparison, const char *(*print)(double))
{
    double low = interval_end(comparison, 0), high = interval_end(comparison, 1);
    if (isnan(low) && isnan(high))
        return "no interval yet";
    if (isnan(low) || isnan(high))
        return host->format(isnan(low) ? "at most %s" : "at least %s", print(fmin(low, high)));
    return host->format("%s to %s", print(low), print(high));
}

static const char *verdict_text(const bfw_value *comparison)
{
    if (flag_at(comparison, "no_speed") && shown_is(comparison, "verdict", "faster"))
        return "better";
    if (flag_at(comparison, "no_speed") && shown_is(comparison, "verdict", "slower"))
        return "worse";
    return shown_at(comparison, "verdict");
}

static const char *tooltip(const bfw_value *comparison)
{
    const char *basis = flag_at(comparison, "paired")
                            ? host->format("%s paired rounds", shown_at(comparison, "rounds"))
                            : "not paired";
    const char *tip =
        host->format("%s against %s: %s\n%s %s\ninterval: %s\n%s", shown_at(comparison, "variant"),
                     shown_at(comparison, "baseline"), verdict_text(comparison),
                     flag_at(comparison, "no_speed") ? "gain" : "speedup",
                     number_exact(number_at(comparison, "speedup")),
                     interval_text(comparison, number_exact), basis);
    return text_join(tip, "\n", shown_at(comparison, "advice"));
}

static void draw_guides(FILE *out, const struct scale *scale, double margin)
{
    double from = scale_position(scale, 1 / (1 + margin)), one = scale_position(scale, 1);
    if (margin > 0)
        markup(out, "<rect class=\"margin\" x=\"%f%%\" width=\"%f%%\" height=\"100%%\"/>", from,
               scale_position(scale, 1 + margin) - from);
    markup(out, "<line class=\"guide\" x1=\"%f%%\" x2=\"%f%%\" y2=\"100%%\"/>", one, one);
}

/* An end that is unbounded, or beyond the scale, is drawn dotted. */
static void draw_interval(FILE *out, const struct scale *scale, const bfw_value *comparison)
{
    double low = interval_end(comparison, 0), high = interval_end(comparison, 1);
    if (isnan(low) && isnan(high))
        return;
    double middle = scale_position(scale, number_at(comparison, "speedup"));
    row_span(out, low >= scale->ends.low ? "interval" : "interval open",
             isnan(low) ? 0 : scale_position(scale, low), middle);
    row_span(out, high <= scale->ends.high ? "interval" : "interval open", middle,
             isnan(high) ? 100 : scale_position(scale, high));
}

static void draw_row(FILE *out, const struct scale *scale, const char *name,
                     const bfw_value *comparison)
{
    double speedup = number_at(comparison, "speedup");
    row_open(out, shown_at(comparison, "verdict"), *name ? name : shown_at(comparison, "variant"));
    draw_guides(out, scale, number_at(comparison, "margin"));
    markup(out, "<g><title>%s</title>", tooltip(comparison));
    draw_interval(out, scale, comparison);
    markup(out, "<circle cx=\"%f%%\" cy=\"50%%\" r=\"5.5\"/></g>", scale_position(scale, speedup));
    row_close(out, host->format("%s · %s", number_ratio(speedup), verdict_text(comparison)),
              interval_text(comparison, number_ratio));
}

static const char *reading_note(const bfw_value *comparison)
{
    double margin = number_at(comparison, "margin");
    return host->format("%s; right is better. Lines are %.4g%% intervals%s.",
                        shown_at(comparison, "metric"), 100 * number_at(comparison, "confidence"),
                        margin > 0 ? host->format(", and the band is the %g%% margin", 100 * margin)
                                   : "");
}

static bool all_share(const bfw_value *points, const char *key)
{
    const char *first = shown_at(host->get(host->at(points, 0), "comparison"), key);
    EACH_ITEM (point, points)
        if (!shown_is(host->get(point, "comparison"), key, first))
            return false;
    return true;
}

/* "Speedup of threads = 8 over 4", without a side that differs from row to row. */
static const char *title_of(const bfw_value *points)
{
    const bfw_value *point = host->at(points, 0), *first = host->get(point, "comparison");
    const char *variant = shown_at(first, "variant"), *baseline = shown_at(first, "baseline");
    const char *axis = strlen(baseline) <= LONGEST_CRYPTIC_VALUE
                           ? shown_at(host->get(point, "case"), "compared_axis")
                           : "";
    const char *what = flag_at(first, "no_speed") ? "Gain" : "Speedup";
    if (!all_share(points, "baseline"))
        return host->format("%s of %s", what, variant);
    if (!all_share(points, "variant"))
        return host->format("%s over %s", what, text_join(axis, " = ", baseline));
    return host->format("%s of %s over %s", what, text_join(axis, " = ", variant), baseline);
}

static void draw_figure(FILE *out, const bfw_value *points)
{
    struct dimensions dimensions = dimensions_of(points);
    struct scale scale = speedup_scale(points);
    figure_open(out, "speedups wide", title_of(points),
                reading_note(host->get(host->at(points, 0), "comparison")));
    rows_open(out, &scale);
    EACH_ITEM (row, points)
        draw_row(out, &scale, dimensions_name(dimensions, row), host->get(row, "comparison"));
    rows_close(out);
    figure_close(out);
}

void chart_speedups(FILE *out, const bfw_value *report)
{
    /* `bfw tune` sets one winner against several rivals; all else, variants against a baseline. */
    const char *side = host->count(host->get(report, "best")) > 0 ? "variant" : "baseline";
    const bfw_value *cases = points_of_cases(host->get(report, "cases"));
    bfw_value *figures = host->new_map();
    EACH_ITEM (comparison, host->get(report, "comparisons")) {
        if (!(number_at(comparison, "speedup") > 0))
            continue;
        bfw_value *labels = map_copy(host, host->get(comparison, "labels"));
        place_add(labels, "baseline", host->format("over %s", shown_at(comparison, "baseline")));
        bfw_value *point =
            point_with_labels(value_indexed(cases, comparison, "variant_case"), labels);
        host->put(point, "comparison", comparison);
        value_gather(figures,
                     host->format("%s\n%s", shown_at(comparison, side), reading_note(comparison)),
                     point);
    }
    EACH_MEMBER (key, figures)
        draw_figure(out, host->get(figures, key));
}
