#include "decode.h"

#include <math.h>
#include <time.h>

double decode_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void decode_load(decoder *model, int bits)
{
    FILE *file = model->experts.file;
    model_read_matrix(&model->embedding, file, VOCABULARY, HIDDEN, bits);
    model_read_matrix(&model->lm_head, file, HIDDEN, VOCABULARY, bits);
    for (decoder_layer *layer = model->layers; layer < model->layers + LAYERS; layer++) {
        model_read_matrix(&layer->query, file, HIDDEN, HIDDEN, bits);
        model_read_matrix(&layer->key, file, HIDDEN, HIDDEN, bits);
        model_read_matrix(&layer->value, file, HIDDEN, HIDDEN, bits);
        model_read_matrix(&layer->router, file, HIDDEN, EXPERTS, bits);
    }
}

/* Adds `factor` times one row of the matrix to `out`. Every width is a multiple of 16, and blocks
 * of a fixed size let the compiler use vector instructions at any level of optimisation. */
static void add_row(float *restrict out, const matrix *m, int row, float factor)
{
    const int8_t *restrict weights = m->weights + row * m->outputs;
    factor *= m->scale;
    for (int left = m->outputs; left > 0; left -= 16, out += 16, weights += 16)
        for (int i = 0; i < 16; i++)
            out[i] += factor * (float)weights[i];
}

static void add_product(float *out, const matrix *m, const float *in)
{
    for (int row = 0; row < m->inputs; row++)
        add_row(out, m, row, in[row]);
}

static float dot(const float *a, const float *b)
{
    float sum = 0;
    for (int i = 0; i < HIDDEN; i++)
        sum += a[i] * b[i];
    return sum;
}

static void normalise(float *out, const float *in)
{
    float scale = 1 / sqrtf(dot(in, in) / HIDDEN + 1e-6f);
    for (int i = 0; i < HIDDEN; i++)
        out[i] = in[i] * scale;
}

static int largest(const float *values, int count)
{
    int best = 0;
    for (int i = 1; i < count; i++)
        best = values[i] > values[best] ? i : best;
    return best;
}

static void attend(float *state, decoder_layer *layer, int position)
{
    float in[HIDDEN], query[HIDDEN] = {0}, mixed[HIDDEN] = {0}, total = 0;
    normalise(in, state);
    add_product(query, &layer->query, in);
    add_product(layer->keys[position], &layer->key, in);
    add_product(layer->values[position], &layer->value, in);
    for (int past = 0; past <= position; past++) {
        float weight = expf(dot(query, layer->keys[past]) / sqrtf(HIDDEN));
        total += weight;
        for (int i = 0; i < HIDDEN; i++)
            mixed[i] += weight * layer->values[past][i];
    }
    for (int i = 0; i < HIDDEN; i++)
        state[i] += 0.1f * mixed[i] / total;
}

static void apply_expert(float *state, const expert *weights, const float *in, float share)
{
    float gate[INNER] = {0}, up[INNER] = {0};
    add_product(gate, &weights->gate, in);
    add_product(up, &weights->up, in);
    for (int i = 0; i < INNER; i++)
        up[i] *= share * gate[i] / (1 + expf(-gate[i]));
    add_product(state, &weights->down, up);
}

static void mix_experts(float *state, decoder *model, int layer)
{
    float in[HIDDEN], scores[EXPERTS] = {0};
    normalise(in, state);
    add_product(scores, &model->layers[layer].router, in);
    for (int chosen = 0; chosen < TOP_K; chosen++) {
        int id = largest(scores, EXPERTS);
        double start = decode_clock();
        const expert *weights = experts_get(&model->experts, layer, id);
        double loaded = decode_clock();
        apply_expert(state, weights, in, 1 / (1 + expf(-scores[id])) / TOP_K);
        model->spent.disk += loaded - start;
        model->spent.matmul += decode_clock() - loaded;
        scores[id] = -INFINITY;
    }
}

int decode_step(decoder *model, int token)
{
    float state[HIDDEN] = {0}, logits[VOCABULARY] = {0};
    add_row(state, &model->embedding, token, 10);
    for (int layer = 0; layer < LAYERS; layer++) {
        double start = decode_clock();
        attend(state, &model->layers[layer], model->position);
        model->spent.attention += decode_clock() - start;
        mix_experts(state, model, layer);
    }
    model->position++;
    double start = decode_clock();
    add_product(logits, &model->lm_head, state);
    model->spent.lm_head += decode_clock() - start;
    return largest(logits, VOCABULARY);
}
