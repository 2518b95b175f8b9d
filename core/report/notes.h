#ifndef ANALYSIS_NOTES_H
#define ANALYSIS_NOTES_H

#include "base/value.h"

/* Heads the results with machines and dates, and notes what a reader must know to trust them. */
void notes_add(json_t *results);
/* Says so if an interval from these on is wider than measure.precision asked for. */
void notes_check_precision(json_t *results, size_t first_case, size_t first_comparison,
                           double precision);

#endif
