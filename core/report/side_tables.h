/* The tables that follow the main one. `rows` are from rows_order(). */
#ifndef REPORT_SIDE_TABLES_H
#define REPORT_SIDE_TABLES_H

#include "report/table.h"

/* The series' measured metric with the flag `distance`, or NULL. */
const json_t *side_tables_distance(const json_t *one_series);

/* Each distance with its interval, and the exact metrics that came with it. */
void side_tables_add_distances(result_set *results, const json_t *rows, const json_t *titles,
                               bool hosts);
/* One table for each family of metrics, and one for the rest. */
void side_tables_add_breakdowns(result_set *results, const json_t *rows, const json_t *titles,
                                bool hosts);

#endif
