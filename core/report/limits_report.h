/* The cases of a tune that are outside compare.limits. */
#ifndef REPORT_LIMITS_REPORT_H
#define REPORT_LIMITS_REPORT_H

#include "report/findings.h"

/* Gives each its `misses`. One that was ruled out before it ran is reported as skipped. */
void limits_report_mark(const section *where, const json_t *finding);
/* For a search without a winner: names the nearest case, also in report.nearest. False if no case
 * got as far as missing a limit. */
bool limits_report_nearest(const section *where, const json_t *finding);

#endif
