/* `bfw compare`: from matched rows to verdicts and their table. */
#ifndef COMPARE_COMPARE_H
#define COMPARE_COMPARE_H

#include "compare/matching.h"
#include "report/results.h"

typedef struct compare_request {
    match_request match;
    const json_t *show;          /* NULL for the tool's choice */
    const json_t *only, *unread; /* --only, parsed; and why inputs could not be read */
    bool classic;
    double drift, gate_margin; /* NaN where not given */
} compare_request;

result_set *compare_make(const compare_request *request, failure *why);

#endif
