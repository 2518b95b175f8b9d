/* SHA-256, in hexadecimal. */
#ifndef LLAMA_MODELS_DIGEST_H
#define LLAMA_MODELS_DIGEST_H

#include <bfw/plugin.h>
#include <nettle/sha2.h>

const char *digest_finish(const bfw_host *, struct sha256_ctx *);
const char *digest_text(const bfw_host *, const char *text);

#endif
