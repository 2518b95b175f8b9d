/* Notes that the two sides may not be what the user takes them for. */
#ifndef COMPARE_DOUBTS_H
#define COMPARE_DOUBTS_H

#include "compare/compare.h"

/* The classic table has no notes, so there it goes to the terminal. */
void doubts_add(result_set *results, const compare_request *request, const char *text);
/* For a compared row, with the figures of each side. */
void doubts_check_row(result_set *results, const compare_request *request, const matched_row *row,
                      const series_set *figures, const char *metric);
/* For sides that share no round. Keeps a gate from passing where one of them is out of date. */
void doubts_check_unpaired(result_set *results, const compare_request *request,
                           const matched_row *row);
/* Also keeps a gate from passing where the sides are parts of one measurement. */
void doubts_check_shared(result_set *results, const compare_request *request,
                         const matching *found);

#endif
