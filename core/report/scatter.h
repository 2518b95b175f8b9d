/* Imported rows with equal settings count as runs of one case, which they need not be. */
#ifndef REPORT_SCATTER_H
#define REPORT_SCATTER_H

#include "judge/series.h"

/* A warning if the rows of a series lie far further apart than their repetitions do; else NULL. */
char *scatter_warning(const series *one, const char *metric);
/* The same for the means of several files, where each repetition is a run of its own. */
char *scatter_warning_of_files(const series *one, const char *metric);

#endif
