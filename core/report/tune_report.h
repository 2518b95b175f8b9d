/* What `bfw tune` found, as report.best, tables and sentences. */
#ifndef REPORT_TUNE_REPORT_H
#define REPORT_TUNE_REPORT_H

#include "report/findings.h"

/* Hides the cases that a search by model has not tried. Returns whether there was such a search. */
bool tune_report_hide_untried(const campaign *loaded);
void tune_report_add(const section *where, const json_t *finding);

#endif
