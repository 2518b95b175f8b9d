/* Reporting what `tune` and `bisect` found. Findings name cases by their position in the plan. */
#ifndef ANALYSIS_FINDINGS_H
#define ANALYSIS_FINDINGS_H

#include "analysis/campaign.h"

/* `reported_as` gives each position's index in report.cases, or SIZE_MAX if it is left out. */
void findings_add(json_t *results, const campaign *in, const series_set *figures,
                  const size_t *reported_as);

#endif
