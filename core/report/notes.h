#ifndef REPORT_NOTES_H
#define REPORT_NOTES_H

#include "report/results.h"

/* Notes what a reader must know to trust them. */
void notes_add(result_set *results);
/* Says so if an interval from these on is wider than measure.precision asked for. */
void notes_check_precision(result_set *results, size_t first_case, size_t first_comparison,
                           double precision);

#endif
