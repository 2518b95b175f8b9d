/* What would settle an inconclusive comparison. */
#ifndef ANALYSIS_ADVICE_H
#define ANALYSIS_ADVICE_H

#include "judge/pairing.h"

/* A text, or null. `campaign_settings` say what ended the rounds; NULL for measure.max_rounds. */
json_t *advice_for(const comparison *pair, const json_t *campaign_settings);
/* Whether the engine's rounding hides the answer, however many rounds there are. */
bool advice_is_too_coarse(const comparison *pair);

#endif
