/* ggml's tensor types. */
#ifndef LLAMA_MODELS_TYPES_H
#define LLAMA_MODELS_TYPES_H

#include <stdint.h>

typedef struct tensor_type {
    const char *name;
    int32_t block_values, block_bytes;
} tensor_type;

/* NULL for a type that is newer than this table, or belongs to a fork. */
const tensor_type *tensor_type_by_id(uint32_t id);
const tensor_type *tensor_type_by_name(const char *name);

#endif
