/* A model with those settings of a case that can change its output. */
#ifndef QUALITY_SCORER_H
#define QUALITY_SCORER_H

#include "llama/setup.h"
#include "settings.h"

typedef struct scorer {
    const llama_engine *build;
    const bfw_value *help; /* llama-perplexity's, as from engine_flags() */
    const weights *model;
    const bfw_value *flags;   /* see flags.h */
    const bfw_value *more;    /* words that bfw does not know, and llama-perplexity does */
    const char *const *reads; /* the files that those may name */
    const char *threads;      /* these change nothing; NULL for the default */
} scorer;

/* A flag that can change the output and that commas sweep, or NULL. */
const char *scorer_swept_flag(const bfw_host *host, const request *asked);

/* A digest of what a case asks for that can change its output, apart from model and engine. */
const char *scorer_digest_request(const bfw_host *host, const request *asked);

/* A digest of the parts of a fingerprint that belong to the engine and the machine. */
const char *scorer_digest_engine(const bfw_host *host, const bfw_value *fingerprint);

/* A digest of a case's `env`, apart from threads and secrets. */
const char *scorer_digest_variables(const bfw_host *host, const bfw_value *params);

/* From prepare: the scorer of a placed case. */
int32_t scorer_open(const setup *placed, const char *const *reads, scorer *out);

/* A copy with another value of a flag, or with NULL without it. */
scorer scorer_with(const scorer *self, const char *name, const char *value);

/* llama-perplexity's arguments for chunks of `context` tokens. */
bfw_value *scorer_arguments(const scorer *self, int64_t context);

/* Texts that are equal only for the same weights, for the same cache types, and for all that can
 * change the output on this text. */
const char *scorer_weights(const scorer *self);
const char *scorer_cache(const scorer *self);
const char *scorer_key(const scorer *self, const quality_settings *settings);

#define SCORER_PLAIN_CACHE "f16 f16"

#endif
