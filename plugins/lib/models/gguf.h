/* Reads the header of one GGUF file: its whole-number keys and its table of tensors. */
#ifndef LLAMA_MODELS_GGUF_H
#define LLAMA_MODELS_GGUF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A file beyond these limits is refused. Real headers stay under a tenth of each. */
enum {
    GGUF_MAX_HEADER_BYTES = 256 << 20,
    GGUF_MAX_KEYS = 4096,
    GGUF_MAX_TENSORS = 65536,
    GGUF_NAME_SIZE = 128,
};

typedef struct gguf_source {
    int64_t size;
    bool remote; /* reads are dear: make few and large ones */
    /* Fills `buffer` whole, or returns false. Never asked for bytes beyond `size`. */
    bool (*read)(void *user, int64_t offset, void *buffer, size_t length);
    void *user;
} gguf_source;

typedef struct gguf_key {
    char name[GGUF_NAME_SIZE];
    bool is_array;
    int64_t count;   /* 1 unless is_array */
    int64_t *values; /* NULL for texts, reals, and arrays longer than a model has layers */
} gguf_key;

typedef struct gguf_tensor {
    char name[GGUF_NAME_SIZE];
    int64_t offset, values, bytes;
} gguf_tensor;

typedef struct gguf_header {
    char architecture[64];
    gguf_key *keys;
    gguf_tensor *tensors;
    size_t key_count, tensor_count;
    char error[200];
} gguf_header;

/* False, with the cause in `error`, unless the header is sound and all its tensors lie within the
 * file. Call gguf_free() either way. */
bool gguf_read(const gguf_source *, gguf_header *out);
void gguf_free(gguf_header *);

/* A `name` that starts with "." follows the architecture. NULL if there is no such key. */
const gguf_key *gguf_find(const gguf_header *, const char *name);
/* The key's value, or its `index`th if it is an array. `fallback` where there is none. */
int64_t gguf_integer(const gguf_header *, const char *name, int64_t index, int64_t fallback);

#endif
