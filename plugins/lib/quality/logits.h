/* The file in which llama-perplexity keeps a model's output, to compare other models with. */
#ifndef QUALITY_LOGITS_H
#define QUALITY_LOGITS_H

#include <bfw/plugin.h>
#include <stdbool.h>

enum { LOGITS_OPENING = 128 };

typedef struct logits {
    const char *path;
    int32_t context, vocabulary, chunks;
    int32_t opening[LOGITS_OPENING]; /* the text's first tokens */
    size_t opening_count;
} logits;

/* The exact size of such a file. */
int64_t logits_bytes(int64_t context, int64_t vocabulary, int64_t chunks);

/* Reads the header. Returns NULL, or says why the file is not whole. */
const char *logits_read(const bfw_host *host, const char *path, logits *out);

/* Whether two models that read the same text have the same tokens, as far as the files show. */
bool logits_share_vocabulary(const logits *one, const logits *other);

#endif
