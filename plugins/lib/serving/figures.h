/* The metrics of a batch. */
#ifndef SERVING_FIGURES_H
#define SERVING_FIGURES_H

#include "serving/batch.h"

/* Sums over a batch's requests. One is NaN if the server did not count it for all of them. */
typedef struct totals {
    double prompt_tokens, cached_tokens, output_tokens;
    double unseen_tokens; /* that had no event of their own */
    double hidden_tokens; /* reasoning that was counted and not sent; not among the unseen */
    double decoded_tokens, decoding_s;
    double waiting_s, pause_s;
    double drafted, accepted; /* 0 if there were no drafts */
} totals;

totals figures_add_up(const batch *);

int32_t figures_record(const session *, const batch *, const bfw_value *settings);

#endif
