/* What a model's GGUF header says of the memory that it needs. */
#ifndef LLAMA_MODELS_SHAPE_H
#define LLAMA_MODELS_SHAPE_H

#include <stdbool.h>
#include <stdint.h>

enum { MODEL_MAX_LAYERS = 1024 };

typedef struct model_layer {
    int64_t bytes;        /* all tensors "blk.N.*" */
    int64_t expert_bytes; /* those among them that -cmoe keeps on the CPU */
    int64_t key_width;    /* values that one token adds to the K cache; 0 without a cache */
    int64_t value_width;
    int64_t window;      /* tokens that the cache looks back; 0 for all */
    int64_t state_bytes; /* a recurrent layer's state, whatever the context */
} model_layer;

typedef struct model_shape {
    char architecture[64];
    int64_t trained_context; /* 0 if not stated */
    int64_t experts;         /* 0 for a dense model */
    int64_t embedding_length, vocabulary;
    int64_t parameters, tensors;

    int64_t weights_bytes;   /* all tensors: llama-bench's model_size */
    int64_t expert_bytes;    /* of all layers */
    int64_t non_layer_bytes; /* embeddings, output and whatever else is in no layer */
    int64_t input_bytes;     /* of those, the input embeddings, which stay on the CPU */
    int64_t output_bytes;    /* what goes to the GPU as the layer after the last; includes a copy
                              * of the embeddings where the output is tied to them */

    bool cache_known; /* false where the header does not tell the cache's size */
    int64_t layer_count;
    model_layer layers[MODEL_MAX_LAYERS];
} model_shape;

typedef struct model_context {
    int64_t tokens;
    int64_t ubatch;              /* 0 for llama.cpp's default, 512 */
    const char *type_k, *type_v; /* as for -ctk; NULL for f16 */
    int64_t slots;               /* a server's, which divide the tokens; 0 for one */
    bool unified, whole_windows; /* -kvu and --swa-full */
} model_context;

/* Bytes of KV cache and recurrent state, or -1 if the architecture or a type cannot be sized. */
int64_t model_cache_bytes(const model_shape *, const model_context *);
int64_t model_layer_cache_bytes(const model_shape *, const model_context *, int64_t index);

/* The mean bits per weight of llama-quantize's type `name`, in any case; 0 if unknown. For
 * estimates: the real figure depends on the model. */
double model_file_type_bits(const char *name);

#endif
