/* report.cases, with the rows, logs and machines that go with them. */
#ifndef REPORT_CASES_H
#define REPORT_CASES_H

#include "report/results.h"

/* Returns its index. Judge its comparisons first, since they mark the rounds that gave them. */
size_t cases_add(result_set *results, const campaign *loaded, const stored_case *stored,
                 const series_set *figures);

/* Whether it is ok and has had all its rounds. */
bool cases_is_done(const json_t *reported);
/* "cpu_pin", or else "threads=4 size=2", or else the campaign's name. */
char *cases_title(const json_t *reported);
/* [low, high] of an interval in logs; null for an end, or for the whole, that is unbounded. */
json_t *cases_describe_interval(interval logs);

#endif
