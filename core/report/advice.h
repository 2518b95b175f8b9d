/* What would settle an inconclusive comparison. */
#ifndef REPORT_ADVICE_H
#define REPORT_ADVICE_H

#include "judge/group.h"

/* NULL if nothing is open. `rules` say what ended the rounds; NULL for measure.max_rounds. */
char *advice_for(const comparison *pair, const group_rules *rules);
/* Whether the engine's rounding hides the answer, however many rounds there are. */
bool advice_is_too_coarse(const comparison *pair);

#endif
