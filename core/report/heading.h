/* The lines under a report's title: what was measured, with what, where and when. */
#ifndef REPORT_HEADING_H
#define REPORT_HEADING_H

#include "report/results.h"

/* Call it after the tables are made. `tools` describes the tools of imported rows, or is NULL. */
void heading_add(result_set *results, const json_t *tools);

#endif
