/* The tables of a report, made from its JSON. */
#ifndef REPORT_TABLES_H
#define REPORT_TABLES_H

#include "report/table.h"

/* For the cases from `first_case` on: figures and verdicts, other metrics, and what went wrong. */
void tables_add_figures(result_set *results, size_t first_case, const json_t *titles,
                        bool with_hosts);
/* Only cases with one of `statuses`, gathered by reason. */
void tables_add_problems(result_set *results, size_t first_case, const char *const *statuses);
json_t *tables_data(const result_set *results);

/* The cells of one comparison, or empty ones for NULL. */
void tables_set_comparison(table *grid, const reported_pair *pair);
/* "1 of 7", or an empty cell for a case without failed runs. */
void tables_set_failures(table *grid, const char *title, const json_t *reported);
const char *tables_status_tone(const char *status);

#endif
