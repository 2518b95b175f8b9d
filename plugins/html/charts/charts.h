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

/* Draws `points` against their quality and their memory. `best` is the report's. */
void chart_tradeoffs(FILE *out, const bfw_value *points, const bfw_value *best);

/* Returns whether it drew all of the points. */
bool chart_rounds(FILE *out, const bfw_value *report, const bfw_value *points);

/* Draws servers by users and by depth. Returns those of `points` that are on no such chart. */
const bfw_value *chart_loads(FILE *out, const bfw_value *cases, const bfw_value *points);

/* Lines along one coordinate, if the points differ in it. Returns whether they do. */
bool chart_lines_along(FILE *out, const char *title, const char *x_name, const bfw_value *points);

/* These draw one family (see families.h). chart_lines returns the points that are on no line. */
const bfw_value *chart_lines(FILE *out, const bfw_value *family);
void chart_bars(FILE *out, const bfw_value *family, const bfw_value *points, const bfw_value *best);

#endif
