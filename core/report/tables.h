/* The tables of a report, made from its JSON. */
#ifndef ANALYSIS_TABLES_H
#define ANALYSIS_TABLES_H

#include "report/table.h"

/* For the cases from `first_case` on: figures and verdicts, other metrics, and what went wrong. */
void tables_add_figures(json_t *results, size_t first_case, const json_t *titles, bool with_hosts);
/* Only cases with one of `statuses`, gathered by reason. */
void tables_add_problems(json_t *results, size_t first_case, const char *const *statuses);
json_t *tables_data(const json_t *results);

/* The cells of one comparison. */
void tables_set_comparison(table *grid, const json_t *compared);
/* "2.20 to 2.60", or NULL for a comparison that has no interval. */
char *tables_interval(const json_t *compared);
/* With as many decimals as the comparison's interval calls for. */
char *tables_speedup(const json_t *compared);
const char *tables_status_tone(const char *status);

#endif
