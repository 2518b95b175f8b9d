/* From GGUF headers to a model_shape. */
#ifndef LLAMA_MODELS_MEASURE_H
#define LLAMA_MODELS_MEASURE_H

#include "gguf.h"
#include "shape.h"

/* A shape in the making. Start from zeroes. */
typedef struct measurement {
    model_shape shape;
    int64_t promised_tensors; /* by the first shard, or 0 */
    int64_t tied_bytes;       /* the embeddings, which serve as output where there is none */
    bool has_output;
    char error[200];
} measurement;

/* Adds the header of file `index` of `count`, in order; after the last the shape is whole. False,
 * with the cause in `error`, if the file does not belong there. */
bool measure_file(measurement *, const gguf_header *, size_t index, size_t count);

/* Fills in what each layer caches, and `cache_known`. `layer_count` must be set. */
void measure_cache(model_shape *, const gguf_header *);

#endif
