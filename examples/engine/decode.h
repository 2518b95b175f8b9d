/* One step of a small mixture-of-experts transformer, with the time that each phase takes. */
#ifndef DEMO_DECODE_H
#define DEMO_DECODE_H

#include "experts.h"

typedef struct {
    double disk, matmul, attention, lm_head;
} phase_times;

typedef struct {
    matrix query, key, value, router;
    float keys[MAX_TOKENS][HIDDEN], values[MAX_TOKENS][HIDDEN];
} decoder_layer;

typedef struct {
    matrix embedding, lm_head;
    decoder_layer layers[LAYERS];
    expert_store experts;
    int position;
    phase_times spent;
} decoder;

double decode_clock(void);
/* Reads the dense weights from the start of experts.file. */
void decode_load(decoder *, int bits);
/* Feeds one token, and returns the likeliest next one. */
int decode_step(decoder *, int token);

#endif
