#include "placement.h"

#include "flags.h"
#include "kit/kit.h"

#include <inttypes.h>
#include <string.h>

static const char FALLBACK[] =
    "this case is for a GPU, but %s ran on the CPU; use a build or image for this GPU and check "
    "its driver, or set offload = \"none\"";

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

const bfw_value *placement_expect(const bfw_host *host, const model_shape *shape,
                                  const bfw_value *flags)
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

void placement_prepare(const bfw_host *host, const hardware *have, bool for_gpu,
                       const bfw_value *expected)
{
    bfw_value *names = host->new_map();
    EACH_DEVICE (gpu, have->listed.seen)
        host->put(names, gpu->id, host->new_text(gpu->name));
    host->derive(host, "gpu_names", names);
    host->derive(host, "for_gpu", host->new_bool(for_gpu));
    host->derive(host, "idle_gpu", host->new_bool(have->real_vram > 0));
    host->derive(host, "expected", expected);
}

static const bfw_value *derived(const bfw_host *host, const char *key)
{
    return host->get(host->get(host->context, "derived"), key);
}

/* The first GPU with a buffer of that kind, or with `kind` NULL of any that is not empty. */
static const char *gpu_with(const bfw_host *host, const bfw_value *buffers, const char *kind)
{
    EACH_MEMBER (id, buffers) {
        const bfw_value *sizes = host->get(buffers, id);
        EACH_MEMBER (key, sizes)
            if (!engine_is_host(id) &&
                (kind ? text_is(key, kind) : host->integer(host->get(sizes, key)) > 0))
                return id;
    }
    return NULL;
}

/* A backend leaves the weights of a type that it lacks on the CPU, without a word. */
static const char *judge_weights(const bfw_host *host, const char *name, const bfw_value *buffers)
{
    int64_t planned = host->integer(host->get(derived(host, "expected"), "gpu_bytes")), bytes = 0;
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
    if (host->integer(derived(host, "for_gpu")) &&
        !host->get(derived(host, "expected"), "doubtful"))
        return fault;
    host->warn(host, fault);
    return NULL;
}

/* Attention that a backend cannot do goes to the CPU and back in every layer, again without a word.
 * With weights on the CPU a batch is cut up anyway, so then only the count for one token tells. */
static void judge_attention(const bfw_host *host, const log_reader *log, size_t devices)
{
    const bfw_value *expected = derived(host, "expected");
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

static const char *judge_test(const llama_engine *build, const char *name, const bfw_value *row,
                              const bfw_value *buffers, bool is_draft)
{
    const bfw_host *host = build->host;
    const request *asked = build->request;
    if (asked->offload == OFFLOAD_NONE || flags_is_only(host, asked->flags, "-dev", "none") ||
        text_is(text_at(host, row, "devices"), "none")) {
        const char *gpu = gpu_with(host, buffers, NULL);
        return gpu ? host->format("this case is for the CPU alone, but %s used %s; use a build "
                                  "without that backend, or hide the device",
                                  name, gpu)
                   : NULL;
    }
    if (text_is(text_at(host, row, "n_gpu_layers"), "0"))
        return NULL;
    if (gpu_with(host, buffers, "model_bytes"))
        return is_draft ? NULL : judge_weights(host, name, buffers);
    if (!host->integer(derived(host, "for_gpu"))) {
        if (buffers && host->integer(derived(host, "idle_gpu")))
            host->warn(host,
                       "llama.cpp left the GPU unused; set offload to \"all\" to insist on it, "
                       "or to \"none\" if that is meant");
        return NULL;
    }
    if (buffers || text_is(text_at(host, row, "gpu_info"), ""))
        return host->format(FALLBACK, name);
    host->warn(host, "the log lists no buffers, so it is not certain that the GPU was used; let "
                     "llama-bench's standard error through");
    return NULL;
}

/* The devices that hold weights or a cache or do work, with all host memory as "CPU". */
static void add_devices(const bfw_host *host, const bfw_value *buffers, bfw_value *devices)
{
    EACH_MEMBER (id, buffers) {
        const char *name = engine_is_host(id) ? "CPU" : id;
        if (!words_have(host, devices, name))
            words_add(host, devices, name, NULL);
    }
}

/* "2x NVIDIA GeForce RTX 3090"; NULL without a GPU. A buffer may be called "CUDA0_Split". */
static const char *name_gpus(const bfw_host *host, const bfw_value *devices, const log_reader *log)
{
    bfw_value *names = map_copy(host, derived(host, "gpu_names")), *counts = host->new_map();
    map_merge(host, names, log->names);
    EACH_ITEM (used, devices) {
        const char *id = host->text(used), *name = text_at(host, names, id);
        if (!engine_is_host(id) && (name || !strchr(id, '_'))) {
            name = name ? name : id;
            host->put(counts, name, host->new_integer(host->integer(host->get(counts, name)) + 1));
        }
    }
    bfw_value *parts = host->new_list();
    EACH_MEMBER (name, counts) {
        const char *count = text_at(host, counts, name);
        words_add(host, parts, text_is(count, "1") ? name : host->format("%sx %s", count, name),
                  NULL);
    }
    return host->count(parts) ? words_join(host, parts, ", ") : NULL;
}

const char *placement_judge(const llama_engine *build, const bfw_value *rows, const log_reader *log)
{
    const bfw_host *host = build->host;
    bfw_value *by_test = host->new_map(), *devices = host->new_list();
    const bfw_value *buffers = NULL;
    const char *fault = NULL;
    size_t index = 0;
    for (const char *name = NULL; (name = host->next_key(rows, name)); index++) {
        if (index < host->count(log->tests))
            buffers = host->at(log->tests, index);
        host->put(by_test, name, buffers);
        add_devices(host, buffers, devices);
        if (!fault)
            fault = judge_test(build, name, host->get(rows, name), buffers,
                               build->request->draft && index > 0);
    }
    if (buffers) {
        host->detail(host, "placement", devices);
        host->detail(host, "buffers", by_test);
    }
    const char *gpus = name_gpus(host, devices, log);
    if (gpus)
        host->detail(host, "device", host->new_text(gpus));
    if (gpus && !fault)
        judge_attention(host, log, host->count(devices));
    return fault;
}
