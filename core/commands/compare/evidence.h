/* What the gate of `bfw compare` asks beyond its verdicts: that nothing it was to watch is pending,
 * missing or crashing. Matched rows show only what went well, so this looks at the whole store. */
#ifndef COMPARE_EVIDENCE_H
#define COMPARE_EVIDENCE_H

#include "compare/compare.h"

/* Raises the gate of `results` as far as the rows of all `count` tools call for. Where a
 * campaign's own variant is held against its baseline, the gate is that of `bfw report`,
 * which rows that the report omits can only raise. */
void evidence_check(result_set *results, const compare_request *request, const matching *found,
                    size_t count);

#endif
