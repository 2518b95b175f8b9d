#include "digest.h"

#include "kit/sha256.h"

#include <nettle/base16.h>
#include <string.h>

const char *digest_finish(const bfw_host *host, struct sha256_ctx *hash)
{
    uint8_t digest[SHA256_DIGEST_SIZE];
    char *text = host->alloc(2 * sizeof digest + 1);
    sha256_finish(hash, digest);
    base16_encode_update(text, sizeof digest, digest);
    return text;
}

const char *digest_text(const bfw_host *host, const char *text)
{
    struct sha256_ctx hash;
    sha256_init(&hash);
    sha256_update(&hash, strlen(text), (const uint8_t *)text);
    return digest_finish(host, &hash);
}
