/* What `bfw tune` found: the winner, its confirmation and its command. */
#ifndef REPORT_RACE_REPORT_H
#define REPORT_RACE_REPORT_H

#include "report/findings.h"

void race_report_add(const section *where, const json_t *finding);

#endif
