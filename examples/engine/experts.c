#include "experts.h"

#include <stdlib.h>

static void load(expert_store *store, int layer, int id)
{
    expert_place *place = &store->places[layer][id];
    long first = DENSE_WEIGHTS + (long)(layer * EXPERTS + id) * EXPERT_WEIGHTS;
    if (fseek(store->file, first * (long)sizeof(float), SEEK_SET) != 0)
        die("weights.bin", NULL);
    model_read_matrix(&place->weights.gate, store->file, HIDDEN, INNER, store->bits);
    model_read_matrix(&place->weights.up, store->file, HIDDEN, INNER, store->bits);
    model_read_matrix(&place->weights.down, store->file, INNER, HIDDEN, store->bits);
    place->loaded = true;
}

/* Once the layer's cache is full, the least recently used expert gives up its memory. */
static void make_room(expert_store *store, int layer, expert_place *newcomer)
{
    expert_place *oldest = NULL;
    int cached = 0;
    for (int id = 0; id < EXPERTS; id++) {
        expert_place *place = &store->places[layer][id];
        if (!place->loaded || place->pinned)
            continue;
        cached++;
        if (!oldest || place->last_use < oldest->last_use)
            oldest = place;
    }
    if (oldest && cached >= store->slots) {
        newcomer->weights = oldest->weights;
        oldest->weights = (expert){0};
        oldest->loaded = false;
    }
}

const expert *experts_get(expert_store *store, int layer, int id)
{
    expert_place *place = &store->places[layer][id];
    if (place->loaded) {
        store->hits++;
    } else {
        store->misses++;
        make_room(store, layer, place);
        load(store, layer, id);
    }
    place->uses++;
    place->last_use = ++store->clock;
    return &place->weights;
}

static void read_stats(long counts[LAYERS * EXPERTS], const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file) {
        perror(path);
        return;
    }
    char line[128];
    while (fgets(line, sizeof line, file)) {
        char *at = line;
        long layer = strtol(at, &at, 10), id = strtol(at, &at, 10), count = strtol(at, &at, 10);
        if (layer >= 0 && layer < LAYERS && id >= 0 && id < EXPERTS)
            counts[layer * EXPERTS + id] = count;
    }
    fclose(file);
}

int experts_pin(expert_store *store, const char *path, double gigabytes)
{
    long counts[LAYERS * EXPERTS] = {0};
    read_stats(counts, path);
    int pinned = 0;
    for (; (pinned + 1.0) * EXPERT_WEIGHTS * sizeof(float) <= gigabytes * 1e9; pinned++) {
        int best = 0;
        for (int i = 1; i < LAYERS * EXPERTS; i++)
            best = counts[i] > counts[best] ? i : best;
        if (counts[best] <= 0)
            break;
        counts[best] = 0;
        load(store, best / EXPERTS, best % EXPERTS);
        store->places[best / EXPERTS][best % EXPERTS].pinned = true;
    }
    return pinned;
}

void experts_write_stats(const expert_store *store, const char *path)
{
    FILE *file = fopen(path, "w");
    if (!file)
        die(path, NULL);
    long selections = 0;
    int distinct = 0;
    for (int layer = 0; layer < LAYERS; layer++)
        for (int id = 0; id < EXPERTS; id++) {
            long uses = store->places[layer][id].uses;
            if (uses)
                fprintf(file, "%d %d %ld\n", layer, id, uses);
            selections += uses;
            distinct += uses > 0;
        }
    if (ferror(file) || fclose(file) != 0)
        die(path, NULL);
    fprintf(stderr, "[STATS] %ld selections across %d distinct experts -> %s\n", selections,
            distinct, path);
}
