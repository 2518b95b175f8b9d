/* From campaigns to what reporters get. Verdicts are worked out afresh from all rounds. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "report/loading.h"
#include "report/results.h"

/* `gate_margin` is NaN without --gate. */
result_set *report_make(const campaign_list *list, double gate_margin);

#endif
