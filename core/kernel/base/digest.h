/* SHA-256, and the identifiers made from it or at random. */
#ifndef BASE_DIGEST_H
#define BASE_DIGEST_H

#include "base/failure.h"
#include "base/value.h"

#include <nettle/sha2.h>

typedef struct digest {
    char hex[65];
} digest;

/* 80 bits of a digest, or 64 random ones. */
typedef struct identifier {
    char hex[21];
} identifier;

digest digest_finish(struct sha256_ctx *state);
bool digest_file(const char *path, digest *sum, failure *why);

identifier identifier_of_text(const char *text);
/* Independent of the order of keys. */
identifier identifier_of_value(const json_t *value);
identifier identifier_random(void);
/* Cuts what is too long; NULL gives the empty identifier. */
identifier identifier_from(const char *hex);
/* NULL for the empty identifier. */
const char *identifier_text(const identifier *id);
bool identifier_equal(identifier a, identifier b);
uint64_t random_number(void);

#endif
