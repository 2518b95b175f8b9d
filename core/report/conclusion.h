/* Comparisons in plain words. */
#ifndef REPORT_CONCLUSION_H
#define REPORT_CONCLUSION_H

#include "report/results.h"

/* One sentence on the comparisons from `first` on, with what would settle an open one. */
void conclusion_add(result_set *results, size_t first);
/* For cases from `first` on that are compared with nothing: how they fared, and the best figure. */
void conclusion_add_sweep(result_set *results, size_t first);

#endif
