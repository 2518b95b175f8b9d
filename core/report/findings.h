/* A stored finding numbers cases by their place in its plan, and a report in its own way. */
#ifndef ANALYSIS_FINDINGS_H
#define ANALYSIS_FINDINGS_H

#include "report/campaign.h"

typedef struct finding_context {
    json_t *results;
    const campaign *in;
    const series_set *figures; /* of each entry */
    const size_t *reported_as; /* each entry's index in report.cases, or SIZE_MAX */
} finding_context;

/* SIZE_MAX, and NULL, for a case that is not reported. */
size_t findings_index(const finding_context *where, const json_t *position);
json_t *findings_case(const finding_context *where, const json_t *position);
/* Copies a list of maps, numbering their `case` as the report does. */
json_t *findings_renumber(const finding_context *where, const json_t *members);

#endif
