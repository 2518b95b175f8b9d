/*
 * Charts with two axes. Positions are percentages and sizes are pixels, so a plot fills any width
 * while its text and markers keep their size.
 */
#ifndef HTML_PLOT_H
#define HTML_PLOT_H

#include "html/draw/scale.h"

#include <stdio.h>

/* A style is a colour with a marker. The first PLOT_STYLES differ in both. */
enum { PLOT_STYLES = 8, PLOT_FAINT = 1 << 30 };

struct plot {
    FILE *out;
    struct scale x, y;
    const char *x_title, *y_title;
};

struct mark {
    double x, y;
    double low, high; /* a whisker, where they differ */
    const char *tip;
};

/* `title` heads a small multiple, and may be empty. */
void plot_open(const struct plot *plot, const char *title);
void plot_close(const struct plot *plot);

void plot_line(const struct plot *plot, size_t style, const struct mark *marks, size_t count);
void plot_marks(const struct plot *plot, size_t style, const struct mark *marks, size_t count);
void plot_rings(const struct plot *plot, const struct mark *marks, size_t count);

/* Entries of a <ul class="legend">: a style's marker, or a square of its colour. */
void legend_marker(FILE *out, size_t style, const char *name);
void legend_colour(FILE *out, size_t style, const char *name);

/* The class that gives a style's colour. */
const char *style_class(size_t style);

#endif
