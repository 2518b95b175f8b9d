/* A stored finding numbers cases by their place in its plan, and a report in its own way. */
#ifndef REPORT_FINDINGS_H
#define REPORT_FINDINGS_H

#include "report/table.h"

/* One campaign while it is being reported. */
typedef struct section {
    result_set *results;
    const campaign *loaded;
    const series_set *figures; /* of each case */
    const size_t *reported_as; /* each case's index in report.cases, or SIZE_MAX */
} section;

/* SIZE_MAX, and NULL, for a case that is not reported. */
size_t findings_index(const section *where, const json_t *position);
json_t *findings_case(const section *where, const json_t *position);
/* Copies a list of maps, numbering their `case` as the report does. */
json_t *findings_renumber(const section *where, const json_t *members);
/* A case by what sets it apart in a tune: the axes that were searched. */
char *findings_title(const json_t *finding, const json_t *reported);
/* The same within a sentence: "the case with a=1 and b=2". It leaves out what the case has in
 * common with `known`, which the sentence has named before, or which is NULL. */
char *findings_phrase(const json_t *finding, const json_t *reported, const json_t *known);
/* Starts a row with a column for each of the same axes. */
void findings_add_row(table *grid, const json_t *finding, const json_t *reported);
/* " for model=a", from the `axes` that a search left alone, or nothing. */
char *findings_place(const json_t *finding);

#endif
