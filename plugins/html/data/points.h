/*
 * Points: what the charts draw. A point is a map of
 *   case     a case of the report, and `index`, its position there
 *   place    its coordinates as texts: configuration, machine, axes and labels
 *            (`case_place` is the same without the labels)
 *   series   one of the case's series, and `figures`, that series' account of `metric`
 * A chart may add keys of its own.
 */
#ifndef HTML_POINTS_H
#define HTML_POINTS_H

#include "html/data/value.h"
#include "html/draw/scale.h"

/* A point for each case, without series. Equal cases, as in an A/A test, get places of their own.
 */
const bfw_value *points_of_cases(const bfw_value *cases);

/* A copy of a case's point, with `labels` in its place. */
bfw_value *point_with_labels(const bfw_value *case_point, const bfw_value *labels);

/* A point for each series that has a median of `metric`, or if that is NULL of its case's. */
const bfw_value *points_of_series(const bfw_value *cases, const char *metric);

/* Adds coordinates. A label that contradicts an axis of its name gets another name. */
void place_add(bfw_value *place, const char *name, const char *text);
void place_add_all(bfw_value *place, const bfw_value *map, const char *except);

/* The point's value of the compared axis; empty if there is none. */
const char *point_variant(const bfw_value *point);

double point_median(const bfw_value *point);

/* From the least to the greatest run, or else repetition inside the only run. */
struct range point_range(const bfw_value *point);

/* "tok_s (tok/s), higher is better" */
const char *point_measure(const bfw_value *point);

/* point_measure, and what the whiskers of these points mean. */
const char *points_note(const bfw_value *points);

/* The point's exact figures, for a tooltip. */
const char *point_summary(const bfw_value *point);

#endif
