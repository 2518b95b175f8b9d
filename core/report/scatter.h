/* Imported rows with equal settings count as runs of one case, which they need not be. */
#ifndef REPORT_SCATTER_H
#define REPORT_SCATTER_H

#include "judge/series.h"

/* A warning if the rows of a series lie far further apart than their repetitions do; else NULL. */
char *scatter_warning(const series *one, const char *metric);

#endif
