#include "layout.h"

#include "flags.h"
#include "kit/kit.h"

#include <inttypes.h>
#include <math.h>

enum { USUAL_HEAD_SIZE = 128 };

/* A driver holds up to this much of an idle card, which `reserve` is meant to cover. */
static const int64_t IDLE_BYTES = 512 << 20;

static const char *largest_type(const bfw_host *host, const model_shape *shape,
                                const bfw_value *types)
{
    const char *largest = NULL;
    int64_t most = INT64_MIN;
    for (const char *const *type = host->words(types); *type; type++) {
        int64_t bytes = model_cache_bytes(shape, &(model_context){1, 0, *type, *type});
        if (bytes > most) {
            most = bytes;
            largest = *type;
        }
    }
    return largest;
}

static int64_t largest_number(const bfw_host *host, const bfw_value *values)
{
    int64_t most = 0;
    EACH_ITEM (value, values)
        most = host->integer(value) > most ? host->integer(value) : most;
    return most;
}

/* Only a server has the flags that bfw leaves unread, and takes variables in place of flags. */
const bfw_value *layout_flags(const bfw_host *host, const request *asked, const bfw_value *flags)
{
    static const char *const forms[][3] = {
        {"-ctk", "LLAMA_ARG_CACHE_TYPE_K"},
        {"-ctv", "LLAMA_ARG_CACHE_TYPE_V"},
        {"-b", "LLAMA_ARG_BATCH"},
        {"-ub", "LLAMA_ARG_UBATCH"},
        {"-kvu", "LLAMA_ARG_KV_UNIFIED", "--kv-unified"},
        {"--swa-full", "LLAMA_ARG_SWA_FULL"},
    };
    bfw_value *all = map_copy(host, flags);
    for (size_t i = 0; asked->serves && i < LENGTH(forms); i++) {
        const char *name = forms[i][0];
        if (words_have(host, asked->unparsed, name) ||
            (forms[i][2] && words_have(host, asked->unparsed, forms[i][2])))
            flags_set(host, all, name, "1");
        else if (!host->get(all, name))
            flags_set(host, all, name, text_at(host, host->get(host->params, "env"), forms[i][1]));
    }
    return all;
}

static bool is_on(const bfw_host *host, const bfw_value *flags, const char *name)
{
    return host->match("\\A(1|on|true|enabled)\\z", flags_first(host, flags, name));
}

model_context layout_context(const bfw_host *host, const model_shape *shape, const bfw_value *flags,
                             int64_t tokens)
{
    int64_t batch = largest_number(host, host->get(flags, "-b"));
    int64_t ubatch = largest_number(host, host->get(flags, "-ub"));
    bool is_cut = batch && batch < (ubatch ? ubatch : FLAGS_DEFAULT_UBATCH);
    return (model_context){.tokens = tokens,
                           .ubatch = is_cut ? batch : ubatch,
                           .type_k = largest_type(host, shape, host->get(flags, "-ctk")),
                           .type_v = largest_type(host, shape, host->get(flags, "-ctv")),
                           .slots = largest_number(host, host->get(flags, "-np")),
                           .unified = is_on(host, flags, "-kvu"),
                           .whole_windows = is_on(host, flags, "--swa-full")};
}

static int64_t room(int64_t memory, int64_t reserve, size_t devices)
{
    if (memory <= 0)
        return INT64_MAX;
    return reserve < memory / (int64_t)devices ? memory - reserve * (int64_t)devices : 0;
}

/* Estimates the compute buffer: a batch's activations, its logits, and the attention mask or,
 * without flash attention, every head's scores. */
int64_t layout_compute_bytes(const sizing *place)
{
    double tokens = (double)place->context.tokens, width = (double)place->shape->embedding_length;
    double batch =
        fmin(tokens, place->context.ubatch ? (double)place->context.ubatch : FLAGS_DEFAULT_UBATCH);
    double per_cell = place->attention ? 2 : 2 + width / USUAL_HEAD_SIZE;
    double values = 8 * width + fmax((double)place->shape->vocabulary, tokens * per_cell);
    return (int64_t)fmin(sizeof(float) * batch * values, 1e18);
}

static int64_t layer_bytes(const sizing *place, int64_t layer)
{
    int64_t cache = place->cache && place->cache_on_gpu
                        ? model_layer_cache_bytes(place->shape, &place->context, layer)
                        : 0;
    return place->shape->layers[layer].bytes + cache;
}

/* -ngl N takes the last N layers. Newer builds count the output as the very last, and older ones
 * move it only once all the others are there, so N must fit either way. */
static int64_t layers_that_fit(const sizing *place, int64_t most, int64_t *bytes)
{
    const model_shape *shape = place->shape;
    int64_t available = place->gpu_room - layout_compute_bytes(place), layers = 0, count = 0;
    for (*bytes = 0; count <= shape->layer_count && count < most; count++) {
        int64_t next =
            count < shape->layer_count ? layer_bytes(place, shape->layer_count - 1 - count) : 0;
        int64_t needed = layers + (next > shape->output_bytes ? next : shape->output_bytes);
        if (needed > available)
            break;
        *bytes = needed;
        layers += next;
    }
    return count;
}

static const char *against(const bfw_host *host, int64_t bytes, int64_t available,
                           const char *memory)
{
    if (available == INT64_MAX)
        return host->format("%s of %s, whose size is unknown", text_of_bytes(host, bytes), memory);
    return host->format("%s of %s usable %s", text_of_bytes(host, bytes),
                        text_of_bytes(host, available), memory);
}

static const char *too_big(const sizing *place, int64_t bytes, int64_t available,
                           const char *memory)
{
    const bfw_host *host = place->host;
    return host->format(
        "needs %s of %s at a context of %" PRId64 ", and there is %s after the reserve",
        text_of_bytes(host, bytes), memory, place->context.tokens, text_of_bytes(host, available));
}

/* What a GPU that shares the RAM takes from it. */
static int64_t borrowed(const sizing *place, const layout *laid)
{
    return laid->on_gpu > place->own_vram ? laid->on_gpu - place->own_vram : 0;
}

static layout checked(const sizing *place, layout laid)
{
    int64_t shared = borrowed(place, &laid);
    if (laid.on_gpu > place->gpu_room)
        laid.fault = too_big(place, laid.on_gpu, place->gpu_room, "VRAM");
    else if (laid.on_host + shared > place->host_room)
        laid.fault = too_big(place, laid.on_host + shared, place->host_room,
                             shared ? "RAM, which the GPU shares," : "RAM");
    return laid;
}

const char *layout_note(const sizing *place, const layout *laid)
{
    const bfw_host *host = place->host;
    int64_t count = place->shape->layer_count, on_host = laid->on_host + borrowed(place, laid);
    bfw_value *parts = host->new_list();
    if (laid->on_gpu)
        words_add(host, parts, against(host, laid->on_gpu, place->gpu_room, "VRAM"), NULL);
    if (!laid->on_gpu || on_host > place->shape->input_bytes)
        words_add(host, parts, against(host, on_host, place->host_room, "RAM"), NULL);
    const char *note = host->format("takes %s%s%s", words_join(host, parts, " and "),
                                    borrowed(place, laid) ? ", which the GPU shares" : "",
                                    place->cache ? "" : ", plus a cache that cannot be sized");
    return laid->layers && laid->layers <= count
               ? host->format("%" PRId64 " of %" PRId64 " layers on the GPU; %s", laid->layers,
                              count + 1, note)
               : note;
}

/* All layers on the GPU, but for `left` bytes of them. */
static layout lay_all(const sizing *place, int64_t left)
{
    const model_shape *shape = place->shape;
    layout laid = {shape->layer_count + 1,
                   shape->weights_bytes - shape->non_layer_bytes + shape->output_bytes - left,
                   shape->input_bytes + left};
    *(place->cache_on_gpu ? &laid.on_gpu : &laid.on_host) += place->cache;
    return checked(place, laid);
}

layout layout_of_layers(const sizing *place, int64_t most)
{
    const bfw_host *host = place->host;
    layout laid = {0};
    laid.layers = layers_that_fit(place, most, &laid.on_gpu);
    if (laid.layers > place->shape->layer_count)
        return lay_all(place, 0);
    laid.on_host = place->shape->weights_bytes + place->cache - laid.on_gpu;
    if (laid.layers)
        return checked(place, laid);
    laid.fault = host->format("not one layer fits in the %s of VRAM after the reserve, at a "
                              "context of %" PRId64,
                              text_of_bytes(host, place->gpu_room), place->context.tokens);
    return laid;
}

layout layout_of(const sizing *place, offload way)
{
    if (way == OFFLOAD_NONE)
        return checked(place, (layout){.on_host = place->shape->weights_bytes + place->cache});
    if (way == OFFLOAD_LAYERS)
        return layout_of_layers(place, INT64_MAX);
    return lay_all(place, way == OFFLOAD_EXPERTS ? place->shape->expert_bytes : 0);
}

sizing layout_idle(const bfw_host *host, const hardware *have, const model_shape *shape,
                   int64_t tokens, const bfw_value *flags)
{
    const bfw_value *no_offload = host->get(flags, "-nkvo"), *attention = host->get(flags, "-fa");
    sizing place = {.host = host,
                    .shape = shape,
                    .context = layout_context(host, shape, flags, tokens),
                    .cache_on_gpu = !no_offload || words_have(host, no_offload, "0"),
                    .attention = attention && !words_have(host, attention, "0"),
                    .gpu_room = room(have->vram, have->reserve, have->gpus),
                    .host_room = room(have->ram, have->reserve, 1),
                    .own_vram = have->own_vram};
    int64_t cache = model_cache_bytes(shape, &place.context);
    place.cache = cache > 0 ? cache : 0;
    return place;
}

sizing layout_busy(sizing place, const hardware *have)
{
    int64_t covered = have->reserve < IDLE_BYTES ? have->reserve : IDLE_BYTES;
    int64_t held = have->held_vram - covered * (int64_t)have->gpus;
    if (held > 0 && place.gpu_room != INT64_MAX)
        place.gpu_room = place.gpu_room > held ? place.gpu_room - held : 0;
    return place;
}
