#include "expected.h"

#include "engine.h"
#include "kit/kit.h"

#include <inttypes.h>

static const char REFUSED_ATTENTION[] =
    "flash attention would have run on the CPU, so llama.cpp turned it off; use a cache type that "
    "this GPU's backend supports, or -fa off";

/* Rules that move nothing but experts. */
static const char EXPERT_RULES[] = "^((?![^=]*attn)[^=]*exps[^=|]*=[^;]*(;|$))+$";

/* The fewest layers that any test has on a GPU, leaving aside those with none. */
static int64_t fewest_layers(const bfw_host *host, const bfw_value *flags)
{
    int64_t fewest = INT64_MAX;
    EACH_ITEM (count, host->get(flags, "-ngl"))
        if (host->integer(count) > 0 && host->integer(count) < fewest)
            fewest = host->integer(count);
    return fewest;
}

/* In how many of the first layers some test leaves the experts on the CPU; -1 for other rules. */
static int64_t most_without_experts(const bfw_host *host, const bfw_value *flags)
{
    int64_t most = host->get(flags, "-ot") ? INT64_MAX : 0;
    EACH_ITEM (rules, host->get(flags, "-ot"))
        if (!host->match(EXPERT_RULES, host->text(rules)))
            return -1;
    EACH_ITEM (count, host->get(flags, "-ncmoe"))
        most = host->integer(count) > most ? host->integer(count) : most;
    return most;
}

const bfw_value *expected_of(const bfw_host *host, const model_shape *shape, const bfw_value *flags)
{
    int64_t layers = fewest_layers(host, flags),
            without_experts = most_without_experts(host, flags);
    const char *modes = words_join(host, host->get(flags, "-sm"), " ");
    if (!shape || without_experts < 0 || !host->match("^((none|layer|row) ?)*$", modes))
        return NULL;
    /* Newer builds count the output as a layer. Work that leaves the GPU and returns is two splits.
     */
    int64_t first = layers > shape->layer_count ? 0 : shape->layer_count - layers + 1;
    int64_t bytes = 0, attending = 0, splits = 2;
    for (int64_t i = 0; i < shape->layer_count; i++) {
        const model_layer *layer = &shape->layers[i];
        int64_t left = i < without_experts ? layer->expert_bytes : 0;
        splits += left ? 2 : 0;
        bytes += i >= first ? layer->bytes - left : 0;
        attending += i >= first && layer->key_width;
    }
    bfw_value *expected = host->new_map();
    host->put(expected, "gpu_bytes", host->new_integer(bytes));
    EACH_MEMBER (name, flags) /* a fork's own flag may move weights too */
        if (!flags_find(name))
            host->put(expected, "doubtful", host->new_bool(true));
    host->put(expected, "whole", host->new_bool(!first && splits == 2));
    host->put(expected, "splits", host->new_integer(splits));
    if (!words_have(host, host->get(flags, "-nkvo"), "1"))
        host->put(expected, "attending", host->new_integer(attending));
    return expected;
}

/* A backend leaves the weights of a type that it lacks on the CPU, without a word. */
const char *expected_judge_weights(const bfw_host *host, const bfw_value *expected,
                                   const char *name, const bfw_value *buffers, bool for_gpu)
{
    int64_t planned = host->integer(host->get(expected, "gpu_bytes")), bytes = 0;
    EACH_MEMBER (id, buffers)
        if (!engine_is_host(id))
            bytes += host->integer(host->get(host->get(buffers, id), "model_bytes"));
    if (bytes >= planned / 2)
        return NULL;
    const char *fault =
        host->format("%s had %s of weights on the GPU where at least %s were planned, and the rest "
                     "on the CPU; use a quantisation that this backend supports, or set offload = "
                     "\"none\"",
                     name, text_of_bytes(host, bytes), text_of_bytes(host, planned));
    if (for_gpu && !host->get(expected, "doubtful"))
        return fault;
    host->warn(host, fault);
    return NULL;
}

/* Attention that a backend cannot do goes to the CPU and back in every layer, again without a word.
 * With weights on the CPU a batch is cut up anyway, so then only the count for one token tells. */
void expected_judge_attention(const bfw_host *host, const bfw_value *expected,
                              const log_reader *log, size_t devices)
{
    int64_t attending = host->integer(host->get(expected, "attending"));
    int64_t usual = host->integer(host->get(expected, "splits")) + (int64_t)devices;
    bool whole = host->integer(host->get(expected, "whole"));
    int64_t splits = whole && log->splits > log->token_splits ? log->splits : log->token_splits;
    if (attending && log->attention_refused)
        host->warn(host, REFUSED_ATTENTION);
    else if (attending && splits >= usual + attending)
        host->warn(host,
                   host->format("attention, or another part of each layer, ran on the CPU (%" PRId64
                                " graph splits); use equal -ctk and -ctv of a type that "
                                "this GPU's backend supports, or -fa off",
                                splits));
}
