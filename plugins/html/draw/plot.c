#include "html/draw/plot.h"

#include "html/data/value.h"
#include "html/draw/markup.h"

const char *style_class(size_t style)
{
    return style == PLOT_FAINT ? "faint" : host->format("c%zu", style % PLOT_STYLES);
}

static size_t style_marker(size_t style)
{
    return style == PLOT_FAINT ? 0 : (style + style / PLOT_STYLES) % PLOT_STYLES;
}

static double from_top(const struct plot *plot, double y)
{
    return 100 - scale_position(&plot->y, y);
}

static const char *axis_title(const char *title, const struct scale *scale)
{
    return text_join(title, ", ", scale->log ? "log scale" : "");
}

void plot_open(const struct plot *plot, const char *title)
{
    FILE *out = plot->out;
    markup(out, "<div class=\"panel\">");
    if (*title)
        markup(out, "<h3>%s</h3>", title);
    markup(out, "<svg class=\"plot\" role=\"img\" aria-label=\"%s by %s\"><g class=\"y\">",
           plot->y_title, plot->x_title);
    for (size_t i = 0; i < plot->y.tick_count; i++) {
        double y = from_top(plot, plot->y.ticks[i].value);
        markup(out, "<line x2=\"100%%\" y1=\"%f%%\" y2=\"%f%%\"/><text y=\"%f%%\">%s</text>", y, y,
               y, plot->y.ticks[i].label);
    }
    markup(out, "</g><g class=\"x\"><line x2=\"100%%\" y1=\"100%%\" y2=\"100%%\"/>");
    for (size_t i = 0; i < plot->x.tick_count; i++) {
        double x = scale_position(&plot->x, plot->x.ticks[i].value);
        markup(out,
               "<line x1=\"%f%%\" x2=\"%f%%\" y1=\"100%%\" y2=\"102%%\"/>"
               "<text x=\"%f%%\" y=\"100%%\">%s</text>",
               x, x, x, plot->x.ticks[i].label);
    }
    markup(out, "</g><text class=\"y-title\">%s</text>", axis_title(plot->y_title, &plot->y));
    markup(out, "<text class=\"x-title\" x=\"50%%\" y=\"100%%\">%s</text>\n",
           axis_title(plot->x_title, &plot->x));
}

void plot_close(const struct plot *plot)
{
    markup(plot->out, "</svg></div>\n");
}

void plot_line(const struct plot *plot, size_t style, const struct mark *marks, size_t count)
{
    if (count < 2)
        return;
    /* A polyline takes no percentages, so it gets a box of 100 by 100 that is stretched to fit. */
    markup(plot->out,
           "<svg viewBox=\"0 0 100 100\" preserveAspectRatio=\"none\">"
           "<polyline class=\"%s\" points=\"",
           style_class(style));
    for (size_t i = 0; i < count; i++)
        markup(plot->out, "%f,%f ", scale_position(&plot->x, marks[i].x),
               from_top(plot, marks[i].y));
    markup(plot->out, "\"/></svg>");
}

void plot_marks(const struct plot *plot, size_t style, const struct mark *marks, size_t count)
{
    markup(plot->out, "<g class=\"%s\">", style_class(style));
    for (const struct mark *mark = marks; mark < marks + count; mark++) {
        double x = scale_position(&plot->x, mark->x);
        if (mark->low < mark->high)
            markup(plot->out, "<line x1=\"%f%%\" x2=\"%f%%\" y1=\"%f%%\" y2=\"%f%%\"/>", x, x,
                   from_top(plot, mark->low), from_top(plot, mark->high));
        markup(plot->out, "<use href=\"#m%zu\" x=\"%f%%\" y=\"%f%%\"><title>%s</title></use>",
               style_marker(style), x, from_top(plot, mark->y), mark->tip);
    }
    markup(plot->out, "</g>\n");
}

void plot_rings(const struct plot *plot, const struct mark *marks, size_t count)
{
    for (const struct mark *mark = marks; mark < marks + count; mark++)
        markup(plot->out, "<circle class=\"ring\" cx=\"%f%%\" cy=\"%f%%\" r=\"10\"/>",
               scale_position(&plot->x, mark->x), from_top(plot, mark->y));
}

void legend_marker(FILE *out, size_t style, const char *name)
{
    markup(out, "<li><svg class=\"%s\"><use href=\"#m%zu\" x=\"6\" y=\"6\"/></svg>%s</li>",
           style_class(style), style_marker(style), name);
}

void legend_colour(FILE *out, size_t style, const char *name)
{
    markup(out, "<li><svg class=\"%s\"><rect width=\"12\" height=\"12\" rx=\"2\"/></svg>%s</li>",
           style_class(style), name);
}
