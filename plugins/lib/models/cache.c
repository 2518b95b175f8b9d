/* The size of the KV cache and of recurrent state. Much of it is built into llama.cpp's code for
 * each architecture and stated in no key, so an architecture that is not listed is not sized.
 *
 * A caching layer takes cells * kv_heads * (key_length * size(type_k) + value_length *
 * size(type_v)). Cells are the context, or the window plus one ubatch, rounded up to 256. That is
 * the size with flash attention. Without it llama.cpp widens every layer's V cache to that of the
 * widest, which is not counted. tests/data/gguf has the architectures that were checked against
 * llama.cpp's log; the others follow its source.
 *
 * Each slot of a server has a state and a window of its own, and a cache unless they share one. */
#include "kit/text.h"
#include "measure.h"
#include "types.h"

#include <string.h>

enum { CELL_PADDING = 256, DEFAULT_UBATCH = 512, STATE_VALUE_BYTES = 4 };

typedef enum layout {
    ATTENTION,       /* every layer has a KV cache */
    RECURRENT,       /* every layer has a state */
    BOTH,            /* every layer has both */
    HYBRID_INTERVAL, /* one layer in full_attention_interval has a cache, the others a state */
    HYBRID_HEADS,    /* a layer without KV heads has a state */
    HYBRID_BARE,     /* the same, but a layer with a feed-forward part has neither */
} layout;

typedef struct family {
    const char *architectures; /* each between blanks */
    layout layout;
    int64_t period;   /* one layer in so many has no window; 0 if none has one, -1 if a key says */
    int64_t window;   /* where no key states it */
    bool first_whole; /* that layer is the first of its period, not the last */
} family;

static const family families[] = {
    {" apertus arcee arctic baichuan bailingmoe bailingmoe2 bitnet bloom chameleon chatglm"
     " codeshell command-r dbrx deci deepseek deepseek2 dots1 ernie4_5 ernie4_5-moe exaone falcon"
     " gemma glm4 glm4moe gpt2 gptneox granite granitemoe grok grovemoe hunyuan-dense hunyuan-moe"
     " internlm2 jais llama minicpm minicpm3 minimax-m2 mistral3 mistral4 mpt nemotron olmo olmoe"
     " openelm orion phi2 phi3 phimoe plamo qwen qwen2 qwen2moe qwen2vl qwen3 qwen3moe qwen3vl"
     " qwen3vlmoe refact seed_oss smollm3 stablelm starcoder starcoder2 xverse ",
     ATTENTION},
    {" gemma2 ", ATTENTION, .period = 2, .window = 4096},
    {" gpt-oss ", ATTENTION, .period = 2},
    {" afmoe cohere2 exaone-moe olmo2 ", ATTENTION, .period = 4},
    {" cohere2moe ", ATTENTION, .period = 4, .first_whole = true},
    {" llama4 ", ATTENTION, .period = 4, .window = 8192},
    {" gemma3n ", ATTENTION, .period = 5},
    {" gemma3 ", ATTENTION, .period = 6},
    {" gemma4 mimo2 step35 ", ATTENTION, .period = -1},
    {" mamba mamba2 ", RECURRENT},
    {" falcon-h1 ", BOTH},
    {" qwen35 qwen35moe qwen3next ", HYBRID_INTERVAL},
    {" granitehybrid jamba lfm2 lfm2moe ", HYBRID_HEADS},
    {" nemotron_h nemotron_h_moe ", HYBRID_BARE},
};

static const family *find_family(const char *architecture)
{
    size_t length = strlen(architecture);
    for (size_t i = 0; i < LENGTH(families); i++)
        for (const char *at = families[i].architectures; at[1]; at = strchr(at + 1, ' '))
            if (strncmp(at + 1, architecture, length) == 0 && at[length + 1] == ' ')
                return &families[i];
    return NULL;
}

typedef struct layer_keys {
    const gguf_header *header;
    int64_t layer;
    bool absurd; /* a value was too large to multiply safely */
} layer_keys;

static int64_t key(layer_keys *keys, const char *name, int64_t fallback)
{
    int64_t value = gguf_integer(keys->header, name, keys->layer, fallback);
    if (value >= 0 && value <= 1 << 19)
        return value;
    keys->absurd = true;
    return 0;
}

static int64_t kv_heads(layer_keys *keys)
{
    return key(keys, ".attention.head_count_kv", key(keys, ".attention.head_count", 0));
}

static int64_t window_of(layer_keys *keys, const family *f)
{
    static const char pattern[] = ".attention.sliding_window_pattern";
    if (f->period == 0)
        return 0;
    const gguf_key *stated = gguf_find(keys->header, pattern);
    int64_t window = key(keys, ".attention.sliding_window", f->window);
    if (f->period < 0 || (stated && stated->is_array))
        return key(keys, pattern, 0) ? window : 0;
    int64_t period = key(keys, pattern, f->period);
    return period && keys->layer % period == (f->first_whole ? 0 : period - 1) ? 0 : window;
}

static void measure_attention(model_layer *layer, layer_keys *keys, const family *f)
{
    if (key(keys, ".attention.key_length_mla", 0)) { /* one latent head serves as K and V */
        layer->key_width =
            key(keys, ".attention.kv_lora_rank", 0) + key(keys, ".rope.dimension_count", 0);
        return;
    }
    int64_t first_heads = key(&(layer_keys){keys->header}, ".attention.head_count", 0);
    int64_t heads = first_heads ? first_heads : key(keys, ".attention.head_count", 0);
    int64_t head_length = heads ? key(keys, ".embedding_length", 0) / heads : 0;
    int64_t key_length = key(keys, ".attention.key_length", head_length);
    int64_t value_length = key(keys, ".attention.value_length", head_length);
    layer->window = window_of(keys, f);
    if (layer->window) {
        key_length = key(keys, ".attention.key_length_swa", key_length);
        value_length = key(keys, ".attention.value_length_swa", value_length);
    }
    layer->key_width = kv_heads(keys) * key_length;
    layer->value_width = kv_heads(keys) * value_length;
}

static int64_t state_bytes(layer_keys *keys)
{
    int64_t taps = key(keys, ".shortconv.l_cache", 0);
    if (taps)
        return STATE_VALUE_BYTES * (taps - 1) * key(keys, ".embedding_length", 0);
    int64_t kernel = key(keys, ".ssm.conv_kernel", 0), inner = key(keys, ".ssm.inner_size", 0);
    int64_t state = key(keys, ".ssm.state_size", 0), groups = key(keys, ".ssm.group_count", 0);
    int64_t convolution = kernel ? (kernel - 1) * (inner + 2 * groups * state) : 0;
    return STATE_VALUE_BYTES * (convolution + state * inner);
}

static bool is_recurrent(layer_keys *keys, const family *f)
{
    if (f->layout == HYBRID_INTERVAL) {
        int64_t interval = key(keys, ".full_attention_interval", 4);
        return key(keys, ".attention.recurrent_layers", interval && (keys->layer + 1) % interval);
    }
    if (f->layout == HYBRID_HEADS || f->layout == HYBRID_BARE)
        return kv_heads(keys) == 0;
    return f->layout != ATTENTION;
}

void measure_cache(model_shape *shape, const gguf_header *header)
{
    const family *f = find_family(shape->architecture);
    if (!f)
        return;
    layer_keys keys = {header};
    /* The last layers may borrow an earlier one's cache, or serve only to draft tokens. */
    int64_t caching = shape->layer_count - key(&keys, ".attention.shared_kv_layers", 0) -
                      key(&keys, ".nextn_predict_layers", 0);
    for (; keys.layer < caching; keys.layer++) {
        model_layer *layer = &shape->layers[keys.layer];
        if (f->layout == HYBRID_BARE && key(&keys, ".feed_forward_length", 0))
            continue;
        bool recurrent = is_recurrent(&keys, f);
        if (recurrent)
            layer->state_bytes = state_bytes(&keys);
        if (!recurrent || f->layout == BOTH)
            measure_attention(layer, &keys, f);
        shape->cache_known |= layer->key_width || layer->state_bytes;
    }
    shape->cache_known &= !keys.absurd;
}

static int64_t pad_cells(int64_t cells)
{
    return (cells + CELL_PADDING - 1) / CELL_PADDING * CELL_PADDING;
}

static int64_t row_bytes(const tensor_type *type, int64_t values)
{
    return values * type->block_bytes / type->block_values;
}

int64_t model_layer_cache_bytes(const model_shape *shape, const model_context *context,
                                int64_t index)
{
    const tensor_type *k = tensor_type_by_name(context->type_k ? context->type_k : "f16");
    const tensor_type *v = tensor_type_by_name(context->type_v ? context->type_v : "f16");
    if (!shape->cache_known || !k || !v || context->tokens < 0 || context->tokens > UINT32_MAX)
        return -1;
    const model_layer *layer = &shape->layers[index];
    int64_t slots = context->slots > 1 ? context->slots : 1, caches = context->unified ? 1 : slots;
    int64_t cells = pad_cells(pad_cells(context->tokens) / caches);
    int64_t window = context->whole_windows ? 0 : layer->window * (slots / caches);
    int64_t ubatch = context->ubatch > 0 ? context->ubatch : DEFAULT_UBATCH;
    if (window && ubatch < cells - window)
        cells = pad_cells(window + ubatch);
    double bytes = (double)(caches * cells) *
                       (double)(row_bytes(k, layer->key_width) + row_bytes(v, layer->value_width)) +
                   (double)slots * (double)layer->state_bytes;
    return bytes < 0x1p50 ? (int64_t)bytes : -1; /* exact, and safe to add up */
}

int64_t model_cache_bytes(const model_shape *shape, const model_context *context)
{
    int64_t total = shape->cache_known ? 0 : -1;
    for (int64_t i = 0; i < shape->layer_count; i++) {
        int64_t bytes = model_layer_cache_bytes(shape, context, i);
        if (bytes < 0)
            return -1;
        total += bytes;
    }
    return total;
}
