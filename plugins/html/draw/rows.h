/* Charts of rows: a name that can wrap, a drawing, and the figure in words. */
#ifndef HTML_ROWS_H
#define HTML_ROWS_H

#include "html/draw/scale.h"

#include <stdio.h>

/* `scale`, if given, is drawn above the rows. */
void rows_open(FILE *out, const struct scale *scale);
void rows_close(FILE *out);

/* Between these two, the caller writes SVG elements. `kind` lists the row's classes. */
void row_open(FILE *out, const char *kind, const char *name);
void row_close(FILE *out, const char *figure, const char *remark);

/* A bar between two percentages. */
void row_bar(FILE *out, const char *kind, double from, double to, const char *tip);

/* A line along the row's middle. */
void row_span(FILE *out, const char *kind, double from, double to);

#endif
