/* The demo model: random weights in one file of floats, the dense matrices before the experts. */
#ifndef DEMO_MODEL_H
#define DEMO_MODEL_H

#include <stdint.h>
#include <stdio.h>

enum {
    HIDDEN = 128,
    INNER = 64,
    LAYERS = 4,
    EXPERTS = 16, /* in each layer */
    TOP_K = 4,
    VOCABULARY = 256,
    MAX_TOKENS = 1024,

    EXPERT_WEIGHTS = 3 * HIDDEN * INNER,
    DENSE_WEIGHTS = 2 * VOCABULARY * HIDDEN + LAYERS * HIDDEN * (3 * HIDDEN + EXPERTS)
};

/* Weights quantised to a few bits, one row for each input. */
typedef struct {
    int inputs, outputs;
    float scale;
    int8_t *weights;
} matrix;

/* Writes DIRECTORY/weights.bin and ref_glm.json, the tokens to replay. Always the same bytes. */
void model_make(const char *directory);
FILE *model_open(const char *directory);
/* Reads the next matrix of the file, reusing the memory that `out` has. */
void model_read_matrix(matrix *out, FILE *file, int inputs, int outputs, int bits);
/* Reads the JSON array `key` of a file like ref_glm.json, and returns its length. */
int model_read_tokens(int tokens[MAX_TOKENS], const char *path, const char *key);

/* Prints "SUBJECT: WHY" and exits with 1. A NULL `why` stands for errno. */
_Noreturn void die(const char *subject, const char *why);

#endif
