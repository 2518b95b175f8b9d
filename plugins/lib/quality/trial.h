/* What a case's output is like: measured once, and kept beside the reference. */
#ifndef QUALITY_TRIAL_H
#define QUALITY_TRIAL_H

#include "reference.h"

/*
 * *found is a map of
 *   nan          "in batches" or "token by token", if the output is NaN; nothing else is then there
 *   decode_kld   the distance of single-token decoding from the case's own batches
 *   kld, blocks, same_top_pct, ppl
 *                against the reference, unless its vocabulary is another. `blocks` lists the KLD of
 *                each chunk, or of each run of chunks where they are many
 */
int32_t trial_find(const scorer *own, const reference *against, const bfw_value **found);

#endif
