/* Cuts prompts of a wanted length from real text. Each begins with a tag that no other has. */
#ifndef SERVING_PROMPTS_H
#define SERVING_PROMPTS_H

#include "serving/client.h"
#include "text/passage.h"

enum { PROMPTS_SAMPLES = 5, PROMPTS_TAG_TOKENS = 8 };

typedef struct prompts {
    const bfw_host *host;
    client *client;
    const char *model;
    passage text;
    uint64_t tag;
    size_t origin, used; /* in bytes of the text; `used` may pass its end */

    /* How tokens are counted: by the server, or else by words, or by the ratio seen so far. */
    bool server_tokenizes, by_words;
    double seen_tokens, seen_pieces;
    int64_t template_tokens; /* what the server adds to any prompt */
} prompts;

typedef struct prompt {
    const char *text;
    int64_t tokens; /* that the server should count for it */
} prompt;

int32_t prompts_open(const bfw_host *, client *, const serving_server *, prompts *out);

/* Short prompts that no context cuts. The first is only a tag. */
const char *prompts_sample(prompts *, int index);

/* Learns to count from what the server counted for the first `count` samples. */
int32_t prompts_calibrate(prompts *, const char *const *samples, const int64_t *tokens, int count);

/* Improves an estimate with the server's count for a whole prompt. */
void prompts_refine(prompts *, const prompt *, int64_t tokens);

/* Whether `tokens` of a prompt are a count and not an estimate. */
bool prompts_are_exact(const prompts *);

/* The next prompt, or with `before` the next continuation of that one. */
int32_t prompts_cut(prompts *, const prompt *before, int64_t tokens, prompt *out);

#endif
