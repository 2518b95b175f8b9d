#include "logits.h"

#include "models/disk.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Beyond these a header is damaged, and its product could overflow. */
enum { MOST_VOCABULARY = 1 << 24, MOST_TOKENS = INT32_MAX };

typedef struct header {
    char magic[8];
    int32_t context, vocabulary, chunks;
} header;

/* The tokens follow the header. Then each scored token has a row of two floats and of 16 bits for
 * every word of the vocabulary. */
int64_t logits_bytes(int64_t context, int64_t vocabulary, int64_t chunks)
{
    int64_t scored = context - 1 - context / 2, row = 8 + 4 * ((vocabulary + 1) / 2);
    return (int64_t)sizeof(header) + chunks * (4 * context + scored * row);
}

static bool is_sound(const header *head)
{
    return memcmp(head->magic, "_logits_", sizeof head->magic) == 0 && head->context > 0 &&
           head->chunks > 0 && (int64_t)head->context * head->chunks <= MOST_TOKENS &&
           head->vocabulary > 0 && head->vocabulary <= MOST_VOCABULARY;
}

const char *logits_read(const bfw_host *host, const char *path, logits *out)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return host->format("cannot be read (%s)", strerror(errno));
    header head = {0};
    bool sound = fread(&head, sizeof head, 1, file) == 1 && is_sound(&head);
    *out = (logits){path, head.context, head.vocabulary, head.chunks};
    int64_t tokens = sound ? (int64_t)head.context * head.chunks : 0;
    out->opening_count = fread(out->opening, sizeof *out->opening,
                               tokens < LOGITS_OPENING ? (size_t)tokens : LOGITS_OPENING, file);
    fclose(file);
    if (!sound)
        return "has no whole header";
    int64_t bytes = disk_stat(host, path).bytes;
    int64_t whole = logits_bytes(head.context, head.vocabulary, head.chunks);
    return bytes == whole
               ? NULL
               : host->format("has %" PRId64 " bytes in place of %" PRId64, bytes, whole);
}

bool logits_share_vocabulary(const logits *one, const logits *other)
{
    size_t count =
        one->opening_count < other->opening_count ? one->opening_count : other->opening_count;
    return one->vocabulary == other->vocabulary &&
           memcmp(one->opening, other->opening, count * sizeof *one->opening) == 0;
}
