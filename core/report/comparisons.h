/* report.comparisons, and the words for them. */
#ifndef REPORT_COMPARISONS_H
#define REPORT_COMPARISONS_H

#include "judge/group.h"
#include "report/results.h"

/* `pair` is judged, and numbers its cases as report.cases does. `rules` say what ended its rounds;
 * NULL stands for measure.max_rounds. The result is valid until the next call. */
reported_pair *comparisons_add(result_set *results, const comparison *pair,
                               const group_rules *rules);
/* Marks it as the confirmation of a search, whose sides go by other names. */
void comparisons_set_confirmation(reported_pair *reported, const char *baseline,
                                  const char *variant);

/* The verdict in prose: "better" and "worse" for a metric that is no speed. */
const char *comparisons_verdict(const reported_pair *reported);
/* With as many decimals as its interval calls for. NULL where a side is zero. */
char *comparisons_speedup(const reported_pair *reported);
/* "2.20 to 2.60", or NULL for a comparison that has no interval. */
char *comparisons_interval(const reported_pair *reported);

#endif
