/* The kinds of chart, one to a file. Each writes nothing where the data lacks its shape. */
#ifndef HTML_CHARTS_H
#define HTML_CHARTS_H

#include "html/data/value.h"

#include <stdio.h>

/* `report` is the bfw-report/1 document, and `points` are its series (see points.h). */
void chart_speedups(FILE *out, const bfw_value *report);
void chart_race(FILE *out, const bfw_value *report);
void chart_probes(FILE *out, const bfw_value *report);
void chart_status(FILE *out, const bfw_value *cases);
void chart_profile(FILE *out, const bfw_value *points);

/* Returns the points that it did not draw. */
const bfw_value *chart_rounds(FILE *out, const bfw_value *report, const bfw_value *points);

/* These take the points of one family. chart_lines returns those that no numeric axis holds. */
const bfw_value *chart_lines(FILE *out, const char *title, const bfw_value *points);
void chart_bars(FILE *out, const char *title, const bfw_value *points, const bfw_value *best);

#endif
