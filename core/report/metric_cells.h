/* A metric as people read it: its title, and its figure in a fitting unit. */
#ifndef REPORT_METRIC_CELLS_H
#define REPORT_METRIC_CELLS_H

#include "base/units.h"
#include "report/table.h"

/* A narrow window drops the last of these first. */
enum {
    KEEP_ALWAYS,
    KEEP_ANSWER, /* what a choice turns on, beside the compared metric */
    KEEP_CONTEXT,
    KEEP_SPREAD,
    KEEP_EXTRA,
    KEEP_COUNT,
    KEEP_RANGE,
};

/* Bytes come in MiB or GiB. No digit is finer than `step`, which may be 0. */
short_text metric_cells_figure(double value, const char *unit, double step);
/* The same for the compared metric, which stays in its own unit unless that is bytes. */
short_text metric_cells_compared(const json_t *metric, double value);
/* "Speed in tok/s (tok_s), higher is better" */
char *metric_cells_describe(const char *name, const json_t *metric);
/* Whether it belongs in the row of the compared metric, and not in a breakdown. */
bool metric_cells_is_shown(const json_t *metric);
/* Whether nobody would wonder at a report that lacks it. */
bool metric_cells_is_often_absent(const char *name);

/* `metric` is the report's account of it, which gives the unit and the step. */
void metric_cells_set(table *grid, const char *name, const json_t *metric, double value);
void metric_cells_set_median(table *grid, const char *name, const json_t *metric);
/* The verdict on a distance, or an empty cell for NULL. */
void metric_cells_set_quality(table *grid, const reported_pair *pair);

#endif
