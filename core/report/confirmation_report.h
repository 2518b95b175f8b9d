/* The fresh rounds that end a tune: the finalists' figures, and the winner against its rivals. */
#ifndef REPORT_CONFIRMATION_REPORT_H
#define REPORT_CONFIRMATION_REPORT_H

#include "report/findings.h"

/* Adds `finalists` and `tied` to `best`, and the verdicts to the sentence that names the winner.
 * Where there is no winner both are NULL, and only failed runs are reported. */
void confirmation_report_add(const section *where, const json_t *finding, json_t *best,
                             buffer *sentence);

#endif
