#include "measure.h"

#include "kit/kit.h"
#include "names.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FAIL(m, ...) (snprintf((m)->error, sizeof(m)->error, __VA_ARGS__), false)

/* Counts in a header are 32-bit; anything else is taken as not stated. */
static int64_t count_of(const gguf_header *header, const char *name)
{
    int64_t value = gguf_integer(header, name, 0, 0);
    return value > 0 && value <= UINT32_MAX ? value : 0;
}

static bool read_metadata(measurement *m, const gguf_header *header)
{
    model_shape *shape = &m->shape;
    if (!header->architecture[0])
        return FAIL(m, "no model: it names no architecture");
    memcpy(shape->architecture, header->architecture, sizeof shape->architecture);
    shape->layer_count = gguf_integer(header, ".block_count", 0, 0);
    if (shape->layer_count < 0 || shape->layer_count > MODEL_MAX_LAYERS)
        return FAIL(m, "damaged: %" PRId64 " layers are over the limit of %d", shape->layer_count,
                    MODEL_MAX_LAYERS);
    const gguf_key *tokens = gguf_find(header, "tokenizer.ggml.tokens");
    shape->vocabulary = tokens ? tokens->count : count_of(header, ".vocab_size");

    shape->trained_context = count_of(header, ".context_length");
    shape->embedding_length = count_of(header, ".embedding_length");
    shape->experts = count_of(header, ".expert_count");
    m->promised_tensors = count_of(header, "split.tensors.count");
    measure_cache(shape, header);
    return true;
}

static model_layer *layer_of(model_shape *shape, const char *tensor)
{
    if (!text_begins(tensor, "blk."))
        return NULL;
    long index = strtol(tensor + strlen("blk."), NULL, 10);
    return index >= 0 && index < shape->layer_count ? &shape->layers[index] : NULL;
}

static bool is_expert(const char *tensor)
{
    return strstr(tensor, ".ffn_") && (strstr(tensor, "_exps") || strstr(tensor, "_chexps"));
}

static bool is_input(const char *tensor)
{
    return strstr(tensor, "token_embd.") || text_begins(tensor, "position_embd.") ||
           text_begins(tensor, "token_types.");
}

static void add_tensor(measurement *m, const gguf_tensor *tensor)
{
    model_shape *shape = &m->shape;
    model_layer *layer = layer_of(shape, tensor->name);
    shape->tensors++;
    shape->parameters += tensor->values;
    shape->weights_bytes += tensor->bytes;
    if (layer) {
        int64_t expert_bytes = is_expert(tensor->name) ? tensor->bytes : 0;
        layer->bytes += tensor->bytes;
        layer->expert_bytes += expert_bytes;
        shape->expert_bytes += expert_bytes;
        return;
    }
    shape->non_layer_bytes += tensor->bytes;
    if (is_input(tensor->name))
        shape->input_bytes += tensor->bytes;
    if (strcmp(tensor->name, "token_embd.weight") == 0)
        m->tied_bytes = tensor->bytes;
    if (strcmp(tensor->name, "output.weight") == 0)
        m->has_output = true;
}

static bool check_place(measurement *m, const gguf_header *header, size_t index, size_t count)
{
    int64_t said_count = count_of(header, "split.count");
    int64_t said_index = count_of(header, "split.no");
    if (said_count == 0) /* as llama-gguf-split --merge leaves it */
        said_count = 1;
    if (said_count > MODEL_MAX_SHARDS)
        return FAIL(m, "one of %" PRId64 " shards, which are over the limit of %d", said_count,
                    MODEL_MAX_SHARDS);
    if (said_count == (int64_t)count && said_index == (int64_t)index)
        return true;
    return FAIL(m, "named as shard %zu of %zu, but its header says %" PRId64 " of %" PRId64,
                index + 1, count, said_index + 1, said_count);
}

bool measure_file(measurement *m, const gguf_header *header, size_t index, size_t count)
{
    model_shape *shape = &m->shape;
    if (!check_place(m, header, index, count) || (index == 0 && !read_metadata(m, header)))
        return false;
    for (size_t i = 0; i < header->tensor_count; i++)
        add_tensor(m, &header->tensors[i]);
    if (shape->tensors > GGUF_MAX_TENSORS || shape->weights_bytes > (int64_t)1 << 50)
        return FAIL(m, "damaged: its tensors are over the limit of %d, or of 1 PiB",
                    GGUF_MAX_TENSORS);
    if (index + 1 < count)
        return true;
    if (count > 1 && m->promised_tensors && m->promised_tensors != shape->tensors)
        return FAIL(m, "of another split: the shards hold %" PRId64 " tensors in place of %" PRId64,
                    shape->tensors, m->promised_tensors);
    shape->output_bytes =
        shape->non_layer_bytes - shape->input_bytes + (m->has_output ? 0 : m->tied_bytes);
    return true;
}
