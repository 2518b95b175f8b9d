/* The metrics of a dotted family: profile_s.* as one stacked bar for each series, and any other
 * side by side. */
#include "html/charts/charts.h"
#include "html/data/dimensions.h"
#include "html/data/points.h"
#include "html/draw/markup.h"
#include "html/draw/numbers.h"
#include "html/draw/plot.h"
#include "html/draw/rows.h"

#include <string.h>

struct profile {
    const char *family;     /* "profile_s" */
    const bfw_value *parts; /* its metrics by name, each with the figures of some series */
    const char *unit;
};

static const bfw_value *metrics_of(const bfw_value *point)
{
    return host->get(host->get(point, "series"), "metrics");
}

static double part_of(const bfw_value *point, const char *metric)
{
    return number_at(host->get(metrics_of(point), metric), "median");
}

static double total_of(const struct profile *profile, const bfw_value *point)
{
    double total = 0;
    EACH_MEMBER (metric, profile->parts)
        total += fmax(part_of(point, metric), 0);
    return total;
}

static const char *part_name(const struct profile *profile, const char *metric)
{
    return metric + strlen(profile->family) + 1;
}

static void draw_row(FILE *out, const struct profile *profile, const struct scale *scale,
                     const char *name, const bfw_value *point)
{
    double total = total_of(profile, point), from = 0;
    const char *unknown = "";
    size_t style = 0;
    row_open(out, "", *name ? name : shown_at(host->get(point, "case"), "name"));
    EACH_MEMBER (metric, profile->parts) {
        double part = part_of(point, metric);
        if (isnan(part))
            unknown = text_join(unknown, ", ", part_name(profile, metric));
        if (part > 0) {
            row_bar(out, style_class(style), scale_position(scale, from),
                    scale_position(scale, from + part),
                    host->format("%s\n%s %s, %.1f%%", part_name(profile, metric),
                                 number_exact(part), profile->unit, 100 * part / total));
            from += part;
        }
        style++;
    }
    row_close(out, text_join(number_short(total), " ", profile->unit),
              *unknown ? host->format("without %s", unknown) : "");
}

static void draw_figure(FILE *out, const struct profile *profile, const bfw_value *all_points)
{
    bfw_value *points = host->new_list();
    struct scale scale = {0};
    EACH_ITEM (point, all_points) {
        double total = total_of(profile, point);
        range_add(&scale.ends, total);
        if (total > 0)
            host->push(points, point);
    }
    if (host->count(points) == 0)
        return;

    bool is_time = strcmp(profile->unit, "s") == 0 || strcmp(profile->unit, "ms") == 0;
    figure_open(out, "profile", is_time ? "Where the time goes" : "Breakdown",
                host->format("The median of each part of %s.", profile->family));
    markup(out, "<ul class=\"legend\">");
    size_t style = 0;
    EACH_MEMBER (metric, profile->parts)
        legend_colour(out, style++, part_name(profile, metric));
    markup(out, "</ul>\n");

    struct dimensions dimensions = dimensions_of(points);
    rows_open(out, NULL);
    EACH_ITEM (point, points)
        draw_row(out, profile, &scale, dimensions_name(dimensions, point), point);
    rows_close(out);
    figure_close(out);
}

/* Percentiles, or times that overlap, have no sum. */
static void draw_apart(FILE *out, const struct profile *profile, const bfw_value *points)
{
    bfw_value *bars = host->new_list(), *family = host->new_map();
    host->put(family, "title", host->new_text(host->format("%s.*", profile->family)));
    EACH_ITEM (point, points) {
        EACH_MEMBER (metric, profile->parts) {
            bfw_value *bar = map_copy(host, point),
                      *place = map_copy(host, host->get(point, "place"));
            place_add(place, profile->family, part_name(profile, metric));
            host->put(bar, "place", place);
            host->put(bar, "metric", host->get(family, "title"));
            host->put(bar, "figures", host->get(metrics_of(point), metric));
            if (isfinite(point_median(bar)))
                host->push(bars, bar);
        }
    }
    host->put(family, "points", bars);
    chart_bars(out, family, bars, NULL);
}

/* Only parts of one unit add up, so a family with two units gives two figures. */
static void note_part(bfw_value *profiles, const char *metric, const bfw_value *figures)
{
    const char *dot = strchr(metric, '.');
    if (!dot)
        return;
    const char *key =
        host->format("%.*s.%s", (int)(dot - metric), metric, shown_at(figures, "unit"));
    if (!host->get(profiles, key))
        host->put(profiles, key, host->new_map());
    host->put((bfw_value *)host->get(profiles, key), metric, figures);
}

void chart_profile(FILE *out, const bfw_value *points)
{
    bfw_value *profiles = host->new_map();
    EACH_ITEM (point, points) {
        const bfw_value *metrics = metrics_of(point);
        EACH_MEMBER (metric, metrics)
            note_part(profiles, metric, host->get(metrics, metric));
    }
    EACH_MEMBER (key, profiles) {
        size_t length = strcspn(key, ".");
        struct profile profile = {host->format("%.*s", (int)length, key), host->get(profiles, key),
                                  key + length + 1};
        if (host->count(profile.parts) > 1)
            (text_begins(key, "profile") ? draw_figure : draw_apart)(out, &profile, points);
    }
}
