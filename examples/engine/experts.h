/* Experts stay on disk. A few for each layer are cached, and the most used can be pinned. */
#ifndef DEMO_EXPERTS_H
#define DEMO_EXPERTS_H

#include "model.h"

#include <stdbool.h>

typedef struct {
    matrix gate, up, down;
} expert;

typedef struct {
    expert weights;
    bool loaded, pinned;
    long uses, last_use;
} expert_place;

typedef struct {
    FILE *file;
    int slots, bits; /* cached experts for each layer, and their precision */
    expert_place places[LAYERS][EXPERTS];
    long clock, hits, misses;
} expert_store;

/* Valid until the next call. */
const expert *experts_get(expert_store *, int layer, int id);
/* Pins the most used experts of a statistics file, within a budget, and returns how many. */
int experts_pin(expert_store *, const char *path, double gigabytes);
/* Writes "layer expert count" lines. */
void experts_write_stats(const expert_store *, const char *path);

#endif
