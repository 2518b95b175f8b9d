/* Runs llama-perplexity, which exits with 0 after most faults, and reads what it prints. */
#ifndef QUALITY_PERPLEXITY_H
#define QUALITY_PERPLEXITY_H

#include "logits.h"
#include "scorer.h"

typedef struct scores {
    bool broken; /* the output is NaN or infinite; nothing else is then known */
    double ppl;
    /* From perplexity_compare() alone. */
    double kld, same_top_pct;
    const double *running_kld; /* the mean after each chunk */
    size_t chunks;
} scores;

/* Both calls may return BFW_OOM. `what` is shown meanwhile, and opens the reason of a failure. */

/* Scores at most `file->chunks` chunks of `file->context` tokens, into `file->path`, which lies
 * beside `text_path`. Then reads that file's header, and fails unless it is whole. */
int32_t perplexity_write(const scorer *self, const char *what, const char *text_path, logits *file,
                         scores *out);

/* Scores the tokens of `base`, and fails unless every chunk was compared with it. */
int32_t perplexity_compare(const scorer *self, const char *what, const logits *base, scores *out);

#endif
