#include "offload.h"

#include "flags.h"
#include "kit/kit.h"

#include <inttypes.h>
#include <math.h>

enum { DEFAULT_UBATCH = 512, USUAL_HEAD_SIZE = 128 };

typedef struct placing {
    const bfw_host *host;
    const model_shape *shape;
    model_context context;
    int64_t cache;                /* 0 where it cannot be sized */
    bool cache_on_gpu, attention; /* -nkvo is off; flash attention is surely on */
    int64_t gpu_room, host_room;  /* INT64_MAX where the memory is unknown */
} placing;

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

model_context offload_context(const bfw_host *host, const model_shape *shape,
                              const bfw_value *flags, int64_t tokens)
{
    model_context context = {.tokens = tokens,
                             .type_k = largest_type(host, shape, host->get(flags, "-ctk")),
                             .type_v = largest_type(host, shape, host->get(flags, "-ctv"))};
    for (size_t i = 0; i < flags_count(host, flags, "-ub"); i++) {
        int64_t ubatch = host->integer(host->at(host->get(flags, "-ub"), i));
        context.ubatch = ubatch > context.ubatch ? ubatch : context.ubatch;
    }
    return context;
}

static int64_t room(int64_t memory, int64_t reserve, size_t devices)
{
    if (memory <= 0)
        return INT64_MAX;
    return reserve < memory / (int64_t)devices ? memory - reserve * (int64_t)devices : 0;
}

/* Estimates the compute buffer: a batch's activations, its logits, and the attention mask or,
 * without flash attention, every head's scores. */
static int64_t compute_bytes(const placing *place)
{
    double tokens = (double)place->context.tokens, width = (double)place->shape->embedding_length;
    double batch =
        fmin(tokens, place->context.ubatch ? (double)place->context.ubatch : DEFAULT_UBATCH);
    double per_cell = place->attention ? 2 : 2 + width / USUAL_HEAD_SIZE;
    double values = 8 * width + fmax((double)place->shape->vocabulary, tokens * per_cell);
    return (int64_t)fmin(sizeof(float) * batch * values, 1e18);
}

static int64_t layer_bytes(const placing *place, int64_t layer)
{
    int64_t cache = place->cache && place->cache_on_gpu
                        ? model_layer_cache_bytes(place->shape, &place->context, layer)
                        : 0;
    return place->shape->layers[layer].bytes + cache;
}

/* -ngl N takes the last N layers. Newer builds count the output as the very last, and older ones
 * move it only once all the others are there, so N must fit either way. */
static int64_t layers_that_fit(const placing *place, int64_t *bytes)
{
    const model_shape *shape = place->shape;
    int64_t available = place->gpu_room - compute_bytes(place), layers = 0, count = 0;
    for (*bytes = 0; count <= shape->layer_count; count++) {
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

static int32_t too_big(const placing *place, int64_t bytes, int64_t available, const char *memory)
{
    const bfw_host *host = place->host;
    return host->stop(host, BFW_SKIPPED,
                      host->format("too big: needs %s of %s at a context of %" PRId64
                                   ", and there is %s after the reserve",
                                   text_of_bytes(host, bytes), memory, place->context.tokens,
                                   text_of_bytes(host, available)));
}

static int32_t check_room(const placing *place, int64_t on_gpu, int64_t on_host, const char **note)
{
    const bfw_host *host = place->host;
    if (on_gpu > place->gpu_room)
        return too_big(place, on_gpu, place->gpu_room, "VRAM");
    if (on_host > place->host_room)
        return too_big(place, on_host, place->host_room, "RAM");
    bfw_value *parts = host->new_list();
    if (on_gpu)
        words_add(host, parts, against(host, on_gpu, place->gpu_room, "VRAM"), NULL);
    if (!on_gpu || on_host > place->shape->input_bytes)
        words_add(host, parts, against(host, on_host, place->host_room, "RAM"), NULL);
    *note = host->format("takes %s%s", words_join(host, parts, " and "),
                         place->cache ? "" : ", plus a cache that cannot be sized");
    return BFW_OK;
}

/* All layers on the GPU, but for `kept` bytes of them. */
static int32_t place_all(const placing *place, int64_t kept, const char **note)
{
    const model_shape *shape = place->shape;
    int64_t on_gpu = shape->weights_bytes - shape->non_layer_bytes + shape->output_bytes - kept;
    int64_t on_host = shape->input_bytes + kept;
    *(place->cache_on_gpu ? &on_gpu : &on_host) += place->cache;
    return check_room(place, on_gpu, on_host, note);
}

static int32_t place_layers(const placing *place, bfw_value *flags, const char **note)
{
    const bfw_host *host = place->host;
    const model_shape *shape = place->shape;
    int64_t on_gpu, count = layers_that_fit(place, &on_gpu);
    if (count > shape->layer_count)
        return place_all(place, 0, note);
    if (count == 0)
        return host->stop(host, BFW_SKIPPED,
                          host->format("too big: not one layer fits in the %s of VRAM after the "
                                       "reserve, at a context of %" PRId64,
                                       text_of_bytes(host, place->gpu_room),
                                       place->context.tokens));
    flags_set(host, flags, "-ngl", host->format("%" PRId64, count));
    int32_t status = check_room(place, on_gpu, shape->weights_bytes + place->cache - on_gpu, note);
    if (status == BFW_OK)
        *note = host->format("%" PRId64 " of %" PRId64 " layers on the GPU; %s", count,
                             shape->layer_count + 1, *note);
    return status;
}

static placing placing_of(const bfw_host *host, const hardware *have, const model_shape *shape,
                          int64_t tokens, const bfw_value *flags)
{
    const bfw_value *no_offload = host->get(flags, "-nkvo"), *attention = host->get(flags, "-fa");
    placing place = {.host = host,
                     .shape = shape,
                     .context = offload_context(host, shape, flags, tokens),
                     .cache_on_gpu = !no_offload || words_have(host, no_offload, "0"),
                     .attention = attention && !words_have(host, attention, "0"),
                     .gpu_room = room(have->vram, have->reserve, have->gpus),
                     .host_room = room(have->ram, have->reserve, 1)};
    int64_t cache = model_cache_bytes(shape, &place.context);
    place.cache = cache > 0 ? cache : 0;
    return place;
}

int32_t offload_place(const llama_engine *build, const hardware *have, const model_shape *shape,
                      int64_t tokens, bfw_value *flags, const char **note)
{
    const bfw_host *host = build->host;
    offload way = build->request->offload;
    flags_set(host, flags, "-ngl", way == OFFLOAD_NONE ? "0" : FLAGS_ALL_LAYERS);
    if (way == OFFLOAD_NONE)
        flags_set(host, flags, "-dev", "none");
    if (way == OFFLOAD_EXPERTS)
        flags_set(host, flags, "-ncmoe", FLAGS_ALL_LAYERS);
    if (!shape)
        return BFW_OK;

    placing place = placing_of(host, have, shape, tokens, flags);
    if (way == OFFLOAD_NONE)
        return check_room(&place, 0, shape->weights_bytes + place.cache, note);
    if (way == OFFLOAD_LAYERS)
        return place_layers(&place, flags, note);
    if (way == OFFLOAD_EXPERTS && !shape->experts && !shape->expert_bytes)
        return host->stop(host, BFW_SKIPPED,
                          "offload = \"experts\" is for MoE models, and this one is dense");
    return place_all(&place, way == OFFLOAD_EXPERTS ? shape->expert_bytes : 0, note);
}
