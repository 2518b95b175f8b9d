/* What `bfw bisect` found: the suspects, the probes and the two ends. */
#ifndef REPORT_BISECTION_REPORT_H
#define REPORT_BISECTION_REPORT_H

#include "report/findings.h"

void bisection_report_add(const section *where, const json_t *finding);

#endif
