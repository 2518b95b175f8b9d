/* What `bfw bisect` found: the suspects, the probes and the two ends. */
#ifndef ANALYSIS_BISECTION_REPORT_H
#define ANALYSIS_BISECTION_REPORT_H

#include "report/findings.h"

void bisection_report_add(const finding_context *where, const json_t *finding);

#endif
