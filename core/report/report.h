/* From campaigns to what reporters get. Verdicts are worked out afresh from all rounds. */
#ifndef ANALYSIS_REPORT_H
#define ANALYSIS_REPORT_H

#include "report/campaign.h"

/* `gate_margin` is NaN without --gate. */
json_t *report_make(const campaign_list *list, double gate_margin);

#endif
