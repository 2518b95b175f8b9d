/* The cases of `bfw tune` that ran again in fresh rounds, apart from those that did not. */
#ifndef HTML_FINALISTS_H
#define HTML_FINALISTS_H

#include "html/data/value.h"

/* The report's cases in their places, where only the finalists have series: their fresh medians. */
const bfw_value *finalists_cases(const bfw_value *report);

/* The same, where only the others have series. */
const bfw_value *finalists_others(const bfw_value *report);

#endif
