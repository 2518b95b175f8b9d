/* Comparisons of exact metrics, which do not vary from run to run. */
#ifndef JUDGE_EXACT_H
#define JUDGE_EXACT_H

#include "judge/pairing.h"

/* From the first distance that both series have; QUALITY_NONE without one. */
quality exact_quality(const comparison *pair);
/* Gives the speedup, verdict and gate of a comparison whose own metric is exact. */
void exact_judge(comparison *pair);
/* Of a distance, over its parts. Not in logs. */
interval exact_mean(const figure *distance, double alpha);

#endif
