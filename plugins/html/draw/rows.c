#include "html/draw/rows.h"

#include "html/draw/markup.h"

void rows_open(FILE *out, const struct scale *scale)
{
    markup(out, "<div class=\"fold\"><div class=\"rows\">\n");
    if (!scale)
        return;
    markup(out, "<svg class=\"ruler\" aria-hidden=\"true\">");
    /* A narrow screen shows every other label, that of 1 among them. */
    size_t anchor = 0;
    for (size_t i = 0; i < scale->tick_count; i++)
        if (fabs(scale->ticks[i].value - 1) < 1e-9)
            anchor = i;
    for (size_t i = 0; i < scale->tick_count; i++) {
        double x = scale_position(scale, scale->ticks[i].value);
        bool minor = scale->tick_count > 4 && i % 2 != anchor % 2;
        markup(out,
               "<text class=\"%s\" x=\"%f%%\" y=\"12\">%s</text>"
               "<line x1=\"%f%%\" x2=\"%f%%\" y1=\"17\" y2=\"22\"/>",
               minor ? "minor" : "major", x, scale->ticks[i].label, x, x);
    }
    markup(out, "<line x2=\"100%%\" y1=\"22\" y2=\"22\"/></svg>\n");
}

void rows_close(FILE *out)
{
    markup(out, "</div></div>\n");
}

void row_open(FILE *out, const char *kind, const char *name)
{
    markup(out, "<div class=\"row %s\"><span class=\"name\">%s</span><div><svg>", kind, name);
}

void row_close(FILE *out, const char *figure, const char *remark)
{
    markup(out, "</svg></div><span class=\"figure\"><b>%s</b> <small>%s</small></span></div>\n",
           figure, remark);
}

void row_bar(FILE *out, const char *kind, double from, double to, const char *tip)
{
    markup(out,
           "<rect class=\"bar %s\" x=\"%f%%\" width=\"%f%%\" y=\"18%%\" height=\"64%%\">"
           "<title>%s</title></rect>",
           kind, fmin(from, to), fabs(to - from), tip);
}

void row_span(FILE *out, const char *kind, double from, double to)
{
    markup(out, "<line class=\"%s\" x1=\"%f%%\" x2=\"%f%%\" y1=\"50%%\" y2=\"50%%\"/>", kind, from,
           to);
}
