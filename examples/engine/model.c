#include "model.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    ALL_WEIGHTS = DENSE_WEIGHTS + LAYERS * EXPERTS * EXPERT_WEIGHTS,
    LARGEST_MATRIX = VOCABULARY * HIDDEN,
    PROMPT_TOKENS = 8,
    REPLAYED_TOKENS = 64
};

_Noreturn void die(const char *subject, const char *why)
{
    fprintf(stderr, "%s: %s\n", subject, why ? why : strerror(errno));
    exit(1);
}

static FILE *open_in(const char *directory, const char *name, const char *mode)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", directory, name);
    FILE *file = fopen(path, mode);
    if (!file)
        die(path, NULL);
    return file;
}

static void close_written(FILE *file, const char *directory)
{
    if (ferror(file) || fclose(file) != 0)
        die(directory, NULL);
}

static uint32_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(*state >> 32);
}

static void write_tokens(FILE *file, const char *key, int count)
{
    uint64_t state = 2;
    fprintf(file, "\"%s\": [", key);
    for (int i = 0; i < count; i++)
        fprintf(file, "%s%u", i ? ", " : "", next_random(&state) % VOCABULARY);
    fputs("]", file);
}

void model_make(const char *directory)
{
    if (mkdir(directory, 0777) != 0 && errno != EEXIST)
        die(directory, NULL);
    /* The directory may hold a real model, whose ref_glm.json must survive a slip of the hand. */
    char config[4096];
    struct stat info;
    snprintf(config, sizeof config, "%s/config.json", directory);
    if (stat(config, &info) == 0)
        die(directory, "holds another model; name a new directory");

    FILE *file = open_in(directory, "weights.bin", "wb");
    uint64_t state = 1;
    for (int i = 0; i < ALL_WEIGHTS; i++) {
        float weight = ((float)next_random(&state) / 0x1p32f - 0.5f) * 0.2f;
        fwrite(&weight, sizeof weight, 1, file);
    }
    close_written(file, directory);

    file = open_in(directory, "ref_glm.json", "w");
    fputs("{", file);
    write_tokens(file, "prompt_ids", PROMPT_TOKENS);
    fputs(", ", file);
    write_tokens(file, "full_ids", PROMPT_TOKENS + REPLAYED_TOKENS);
    fputs("}\n", file);
    close_written(file, directory);
}

FILE *model_open(const char *directory)
{
    FILE *file = open_in(directory, "weights.bin", "rb");
    if (fseek(file, 0, SEEK_END) != 0 || ftell(file) != (long)(ALL_WEIGHTS * sizeof(float)))
        die(directory, "not a demo model; make one with --make-model");
    rewind(file);
    return file;
}

void model_read_matrix(matrix *out, FILE *file, int inputs, int outputs, int bits)
{
    static float raw[LARGEST_MATRIX];
    size_t count = (size_t)inputs * (size_t)outputs;
    if (fread(raw, sizeof *raw, count, file) != count)
        die("weights.bin", "cut short");
    float largest = 1e-9f;
    for (size_t i = 0; i < count; i++)
        largest = fabsf(raw[i]) > largest ? fabsf(raw[i]) : largest;

    int8_t *weights = out->weights ? out->weights : malloc(count);
    if (!weights)
        die("OOM", "no memory for a matrix");
    float scale = largest / (float)((1 << (bits - 1)) - 1);
    for (size_t i = 0; i < count; i++)
        weights[i] = (int8_t)lrintf(raw[i] / scale);
    *out = (matrix){inputs, outputs, scale, weights};
}

int model_read_tokens(int tokens[MAX_TOKENS], const char *path, const char *key)
{
    static char text[1 << 16];
    FILE *file = fopen(path, "r");
    if (!file)
        die(path, NULL);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);

    char *at = strstr(text, key), *end;
    if (!at || !(at = strchr(at, '[')))
        die(path, "needs the arrays prompt_ids and full_ids");
    int count = 0;
    for (; *at == '[' || *at == ','; at = end + strspn(end, " \t\r\n")) {
        long token = strtol(at + 1, &end, 10);
        if (end == at + 1 || token < 0 || token >= VOCABULARY || count == MAX_TOKENS)
            die(path, "the demo takes 1 to 1024 token ids, each from 0 to 255");
        tokens[count++] = (int)token;
    }
    return count;
}
