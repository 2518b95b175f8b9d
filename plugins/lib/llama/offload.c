#include "offload.h"

#include "flags.h"
#include "kit/kit.h"

#include <inttypes.h>

static bool is_dense(const model_shape *shape)
{
    return !shape->experts && !shape->expert_bytes;
}

/* Names the first way, from `first` on, that fits; NULL if none does. */
static const char *way_that_fits(const sizing *place, offload first)
{
    const bfw_host *host = place->host;
    for (offload way = first; way <= OFFLOAD_NONE; way++) {
        layout laid = layout_of(place, way);
        if (laid.fault || (way == OFFLOAD_EXPERTS && is_dense(place->shape)) ||
            (way == OFFLOAD_LAYERS && laid.layers > place->shape->layer_count))
            continue;
        return host->format("offload = \"%s\"%s would fit", offload_names[way],
                            way == OFFLOAD_LAYERS ? host->format(" (-ngl %" PRId64 ")", laid.layers)
                                                  : "");
    }
    return NULL;
}

/* A take of 1.0 has no `gpu_layers`, and was sized by the whole memory. */
static layout choose_layers(const sizing *idle, layout whole, layout now)
{
    const bfw_host *host = idle->host;
    const bfw_value *kept = host->get(host->context, "kept");
    const bfw_value *layers = case_derived(host, "gpu_layers");
    if (!layers)
        layers = host->get(kept, "gpu_layers");
    if (!layers)
        return kept || now.fault ? whole : now;
    sizing ample = *idle;
    ample.gpu_room = INT64_MAX;
    return layout_of_layers(&ample, host->integer(layers));
}

int32_t offload_place(const llama_engine *build, const hardware *have, const model_shape *shape,
                      int64_t tokens, bfw_value *flags, offload_fit *out)
{
    const bfw_host *host = build->host;
    offload way = build->request->offload;
    *out = (offload_fit){0};
    flags_set(host, flags, "-ngl", way == OFFLOAD_NONE ? "0" : FLAGS_ALL_LAYERS);
    if (way == OFFLOAD_NONE)
        flags_set(host, flags, "-dev", "none");
    if (way == OFFLOAD_EXPERTS)
        flags_set(host, flags, "-ncmoe", FLAGS_ALL_LAYERS);
    if (!shape)
        return BFW_OK;
    if (way == OFFLOAD_EXPERTS && is_dense(shape))
        return host->stop(host, BFW_SKIPPED,
                          "offload = \"experts\" is for MoE models, and this one is dense");

    sizing idle = layout_idle(host, have, shape, tokens, layout_flags(host, build->request, flags));
    sizing busy = layout_busy(idle, have);
    layout laid = layout_of(&idle, way), now = layout_of(&busy, way);
    const char *other = laid.fault || now.fault ? way_that_fits(&busy, way + 1) : NULL;
    const char *advice = other ? host->format("; %s", other) : "";
    if (laid.fault)
        return host->stop(host, BFW_SKIPPED, host->format("too big: %s%s", laid.fault, advice));
    if (way == OFFLOAD_LAYERS)
        laid = choose_layers(&idle, laid, now);
    if (way == OFFLOAD_LAYERS && laid.layers <= shape->layer_count)
        flags_set(host, flags, "-ngl", host->format("%" PRId64, laid.layers));
    if (now.fault || now.layers < laid.layers)
        out->crowded = host->format("other programs hold %s of VRAM, which leaves this case too "
                                    "little; end them, or lower reserve%s",
                                    text_of_bytes(host, have->held_vram), advice);
    out->note = layout_note(&busy, &laid);
    return BFW_OK;
}

const char *offload_remedy(const llama_engine *build, const hardware *have,
                           const model_shape *shape, int64_t tokens, const bfw_value *flags)
{
    static const char LESS[] =
        "lower the depth, the context or -ub, or use a smaller cache type or model";
    const bfw_host *host = build->host;
    offload way = build->request->offload;
    if (!shape || !have->vram || way == OFFLOAD_NONE)
        return LESS;
    if (way == OFFLOAD_LAYERS || build->request->fit)
        return host->format("raise reserve above %s, so that fewer layers go to the GPU",
                            text_of_bytes(host, have->reserve));
    flags = layout_flags(host, build->request, flags);
    sizing busy = layout_busy(layout_idle(host, have, shape, tokens, flags), have);
    /* Where the weights and the cache fit, the compute buffer is what did not. */
    sizing tight = busy;
    tight.gpu_room -= layout_compute_bytes(&busy);
    offload first = way ? way + 1 : OFFLOAD_EXPERTS;
    if (!layout_of(&tight, way ? way : OFFLOAD_ALL).fault)
        return host->format("%s; or set offload = \"layers\" with a larger reserve", LESS);
    bool experts_fit = first == OFFLOAD_EXPERTS && !layout_of(&tight, OFFLOAD_EXPERTS).fault;
    const char *other = way_that_fits(&busy, experts_fit ? OFFLOAD_EXPERTS : OFFLOAD_LAYERS);
    return other ? other : LESS;
}
