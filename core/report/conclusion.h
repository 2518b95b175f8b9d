/* Comparisons in plain words. */
#ifndef ANALYSIS_CONCLUSION_H
#define ANALYSIS_CONCLUSION_H

#include "base/value.h"

/* One sentence on the comparisons from `first` on, with what would settle an open one. */
void conclusion_add(json_t *results, size_t first);
/* For cases from `first` on that are compared with nothing: how they fared, and the best figure. */
void conclusion_add_sweep(json_t *results, size_t first);
void conclusion_add_gate(json_t *results, double margin);

#endif
