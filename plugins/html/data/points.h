/*
 * Points: what the charts draw. A point is a map of
 *   case     a case of the report, and `index`, its position there
 *   place    its coordinates as texts: configuration, machine, axes and labels
 *   series   one of the case's series, and `figures`, that series' account of the case's metric
 * A chart may add keys of its own.
 */
#ifndef HTML_POINTS_H
#define HTML_POINTS_H

#include "html/data/value.h"

/* The point of cases[index] as a whole; `labels`, if given, join its place. */
bfw_value *point_new(const bfw_value *cases, size_t index, const bfw_value *labels);

/* A point for each case, without series. */
const bfw_value *points_of_cases(const bfw_value *cases);

/* A point for each series that has a median. */
const bfw_value *points_of_series(const bfw_value *cases);

/*
 * Splits series into families that can share a scale: those of one metric and one kind of test.
 * The numbers inside a label such as tg128@d4096 become coordinates. Returns a list of
 * {title, points}.
 */
const bfw_value *points_by_family(const bfw_value *points);

/* "mode = cpu_pin, threads = 8" */
const char *axes_text(const bfw_value *axes);

double point_median(const bfw_value *point);

/* "tok_s (tok/s), higher is better" */
const char *point_measure(const bfw_value *point);

/* The point's exact figures, for a tooltip. */
const char *point_summary(const bfw_value *point);

#endif
