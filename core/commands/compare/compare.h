/* `bfw compare`: from matched rows to verdicts and their table. */
#ifndef ANALYSIS_COMPARE_H
#define ANALYSIS_COMPARE_H

#include "compare/matching.h"

typedef struct compare_request {
    match_request match;
    const json_t *show; /* NULL for the tool's choice */
    bool classic;
    double drift, gate_margin; /* NaN where not given */
} compare_request;

json_t *compare_make(const compare_request *request, failure *why);

#endif
