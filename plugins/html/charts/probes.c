/* The probes of `bfw bisect` along the range, and the suspects that they leave. */
#include "html/charts/charts.h"
#include "html/data/points.h"
#include "html/draw/markup.h"
#include "html/draw/numbers.h"
#include "html/draw/plot.h"
#include "html/draw/rows.h"

#include <string.h>

enum { BEFORE = 0, AFTER = 3, UNUSABLE = 6 }; /* styles */

/* Commits as git abbreviates them, and of a path or image the last part. */
static const char *short_name(const char *value)
{
    const bfw_value *found = host->match("^([0-9a-f]{7})[0-9a-f]{3,}\\z", value);
    if (!found)
        found = host->match("([^/:]{1,12})\\z", value);
    return found ? shown_at(found, "1") : value;
}

/* The comparison of the two ends says whether the metric is a speed. */
static const char *ratio_name(const bfw_value *report, const bfw_value *search)
{
    const char *good = shown_at(host->at(host->get(search, "values"), 0), "case");
    EACH_ITEM (comparison, host->get(report, "comparisons"))
        if (shown_is(comparison, "baseline_case", good) && flag_at(comparison, "no_speed"))
            return "gain";
    return "speedup";
}

static struct plot plot_for(FILE *out, const bfw_value *search, const char *ratio)
{
    const bfw_value *values = host->get(search, "values");
    struct range speedups = RANGE_EMPTY;
    EACH_ITEM (probe, host->get(search, "probes"))
        if (number_at(probe, "speedup") > 0)
            range_add(&speedups, number_at(probe, "speedup"));

    struct scale x = {.ends = {-0.5, (double)host->count(values) - 0.5}};
    EACH_ITEM (value, values)
        if (value_index % (host->count(values) / MOST_TICKS + 1) == 0)
            scale_offer_tick(&x, (double)value_index, short_name(shown_at(value, "value")));
    return (struct plot){out, x, scale_for_ratios(speedups), shown_at(search, "axis"), ratio};
}

/* The position of the value that was found, or the number of values. */
static size_t culprit_of(const bfw_value *search)
{
    const bfw_value *values = host->get(search, "values");
    EACH_ITEM (value, values)
        if (host->get(search, "value") && shown_is(value, "value", shown_at(search, "value")))
            return value_index;
    return host->count(values);
}

/* Shades each value by its probability, and crosses out those that could not be measured. */
static void draw_values(const struct plot *plot, const bfw_value *values)
{
    EACH_ITEM (value, values) {
        double index = (double)value_index, probability = number_at(value, "probability");
        double from = scale_position(&plot->x, index - 0.5);
        if (probability >= 0.01)
            markup(plot->out,
                   "<rect class=\"suspect\" x=\"%f%%\" width=\"%f%%\" height=\"100%%\" "
                   "opacity=\"%f\"><title>%s\nprobability %s</title></rect>",
                   from, scale_position(&plot->x, index + 0.5) - from, 0.08 + 0.22 * probability,
                   shown_at(value, "value"), number_exact(probability));
        struct mark cross = {.x = index, .y = plot->y.ends.low};
        if (!flag_at(value, "usable")) {
            cross.tip = host->format("%s\ncould not be measured", shown_at(value, "value"));
            plot_marks(plot, UNUSABLE, &cross, 1);
        }
    }
    double one = 100 - scale_position(&plot->y, 1);
    markup(plot->out, "<line class=\"guide\" x2=\"100%%\" y1=\"%f%%\" y2=\"%f%%\"/>", one, one);
}

static void draw_probes(const struct plot *plot, const bfw_value *search, size_t culprit)
{
    EACH_ITEM (probe, host->get(search, "probes")) {
        const bfw_value *value = value_indexed(host->get(search, "values"), probe, "index");
        struct mark mark = {.x = number_at(probe, "index"), .y = number_at(probe, "speedup")};
        mark.tip = host->format("%s\nprobe %zu: %s %s", shown_at(value, "value"), probe_index + 1,
                                plot->y_title, number_exact(mark.y));
        if (mark.y > 0)
            plot_marks(plot, mark.x < (double)culprit ? BEFORE : AFTER, &mark, 1);
    }
}

static void draw_legend(FILE *out, const bfw_value *values, size_t culprit)
{
    const bfw_value *found = host->at(values, culprit);
    bool unusable = false;
    EACH_ITEM (value, values)
        unusable |= !flag_at(value, "usable");
    markup(out, "<ul class=\"legend\">");
    legend_marker(out, BEFORE, found ? "before the step" : "a probe");
    if (found)
        legend_marker(out, AFTER, host->format("from %s on", short_name(shown_at(found, "value"))));
    if (unusable)
        legend_marker(out, UNUSABLE, "could not be measured");
    markup(out, "</ul>\n");
}

static void draw_suspects(FILE *out, const bfw_value *suspects)
{
    if (host->count(suspects) == 0)
        return;
    markup(out, "<h3>Probability of being the first to differ</h3>");
    rows_open(out, NULL);
    EACH_ITEM (suspect, suspects) {
        double probability = number_at(suspect, "probability");
        const char *value = shown_at(suspect, "value"), *subject = shown_at(suspect, "subject");
        row_open(out, "", *subject ? text_join(short_name(value), " ", subject) : value);
        row_bar(out, style_class(AFTER), 0, 100 * probability,
                host->format("%s\nprobability %s", value, number_exact(probability)));
        row_close(out, host->format("%.1f%%", floor(1000 * probability) / 10), "");
    }
    rows_close(out);
}

static const char *axes_text(const bfw_value *axes)
{
    const char *text = "";
    EACH_MEMBER (name, axes)
        text = text_join(text, ", ", host->format("%s = %s", name, shown_at(axes, name)));
    return text;
}

static void draw_search(FILE *out, const bfw_value *report, const bfw_value *search)
{
    const bfw_value *values = host->get(search, "values");
    if (host->count(values) < 2 || host->count(host->get(search, "probes")) == 0)
        return;
    size_t culprit = culprit_of(search);
    struct plot plot = plot_for(out, search, ratio_name(report, search));
    const char *followed = text_join(axes_text(host->get(search, "axes")), ", ",
                                     axes_text(host->get(search, "labels")));
    figure_open(out, "probes wide", text_join("The probes", ": ", followed),
                host->format("Each mark is one run, against a run of %s = %s. Suspects are shaded.",
                             shown_at(search, "axis"),
                             short_name(shown_at(host->at(values, 0), "value"))));
    draw_legend(out, values, culprit);
    plot_open(&plot, "");
    draw_values(&plot, values);
    draw_probes(&plot, search, culprit);
    plot_close(&plot);
    draw_suspects(out, host->get(search, "suspects"));
    figure_close(out);
}

void chart_probes(FILE *out, const bfw_value *report)
{
    EACH_ITEM (search, host->get(report, "first_bad"))
        draw_search(out, report, search);
}
