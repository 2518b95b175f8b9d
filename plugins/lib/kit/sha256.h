/* Nettle's SHA-256, alike in its releases 3 and 4. Whoever includes this links Nettle. */
#ifndef KIT_SHA256_H
#define KIT_SHA256_H

#include <nettle/sha2.h>
#include <nettle/version.h>

static inline void sha256_finish(struct sha256_ctx *state, uint8_t sum[SHA256_DIGEST_SIZE])
{
#if NETTLE_VERSION_MAJOR >= 4
    sha256_digest(state, sum);
#else
    sha256_digest(state, SHA256_DIGEST_SIZE, sum);
#endif
}

#endif
