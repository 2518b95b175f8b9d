/* The model that others are held against, and the folder of the cache that keeps its output. */
#ifndef QUALITY_REFERENCE_H
#define QUALITY_REFERENCE_H

#include "perplexity.h"

typedef struct reference {
    quality_settings settings;
    weights model;
    const bfw_value *baseline; /* from the context; NULL if this case is the baseline */
    bool is_baselines;         /* the baseline asks for the same, and so its engine makes it */

    /* From reference_open(). */
    const char *folder, *text_path;
    const char *key, *weights; /* those of the scorer that made it */
    logits output;
    double ppl;
} reference;

/* Finds the model, and gives the case the detail `quality`. Changes nothing. */
int32_t reference_find(const llama_engine *build, reference *out);

/* Gives the reference's part of the fingerprint, or returns BFW_PENDING. */
int32_t reference_fingerprint(const bfw_host *host, const reference *self);

/* The most that its logits take on disk; 0 while that is unknown. */
int64_t reference_bytes(const reference *self);

/* From prepare: finds its logits, or makes them with the engine and flags of `own`. Holds the
 * folder's lock from then on. */
int32_t reference_open(const scorer *own, reference *self);

/* The map in a file of the folder, or NULL. */
const bfw_value *reference_recall(const bfw_host *host, const reference *self, const char *name);
int32_t reference_keep(const bfw_host *host, const reference *self, const char *name,
                       const bfw_value *map);

/* Where logits are written until they have been checked. */
const char *reference_scratch(const bfw_host *host, const reference *self);

#endif
