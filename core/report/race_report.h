/* What `bfw tune` found: the winner, its confirmation and its command. */
#ifndef ANALYSIS_RACE_REPORT_H
#define ANALYSIS_RACE_REPORT_H

#include "report/findings.h"

void race_report_add(const finding_context *where, const json_t *finding);

#endif
