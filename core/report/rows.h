/* The rows of the tables of figures: one for each series of each case. */
#ifndef REPORT_ROWS_H
#define REPORT_ROWS_H

#include "report/table.h"

/* The rows of the cases from `first_case` on, with what is compared standing together. */
json_t *rows_order(const json_t *cases, size_t first_case);
size_t rows_case(const json_t *row); /* an index in report.cases */
const json_t *rows_series(const json_t *row);

/* Starts a row with the cells that say what it is. Without a series, it is of the whole case. */
void rows_add(table *grid, const json_t *reported, const json_t *one_series);

json_t *rows_index_comparisons(const result_set *results);
/* The comparison of a series with its baseline, or NULL. */
const reported_pair *rows_find_comparison(const result_set *results, const json_t *index,
                                          size_t variant_case, const json_t *one_series);

#endif
