#include "choice.h"

#include "kit/kit.h"
#include "llama/layout.h"

#include <inttypes.h>

static sizing sizing_of(const survey *in, const choice *one, int64_t spare)
{
    const bfw_host *host = in->host;
    bfw_value *flags = host->new_map();
    flags_set(host, flags, "-ctk", one->cache);
    flags_set(host, flags, "-ctv", one->cache);
    flags_set(host, flags, "-fa", one->flash ? "1" : "0");
    flags_set(host, flags, "-ub", host->format("%" PRId64, one->ubatch));
    flags_set(host, flags, "-np", host->format("%" PRId64, in->users));
    const hardware *have = &in->found.have;
    sizing place = layout_idle(host, have, one->model->shape, survey_tokens(in), flags);
    int64_t taken = have->held_vram + spare * (int64_t)have->gpus;
    if (have->vram)
        place.gpu_room = have->vram > taken ? have->vram - taken : 0;
    int64_t *limited = in->on_gpu ? &place.gpu_room : &place.host_room;
    if (in->memory && in->memory < *limited)
        *limited = in->memory;
    return place;
}

/* With every layer on the GPU, but for the experts of the first `cpu_experts`. */
static int64_t bytes_with_experts(const sizing *place, int64_t cpu_experts)
{
    int64_t bytes = layout_of(place, OFFLOAD_ALL).on_gpu + layout_compute_bytes(place);
    for (int64_t layer = 0; layer < cpu_experts; layer++)
        bytes -= place->shape->layers[layer].expert_bytes;
    return bytes;
}

const char *choice_place(const survey *in, choice *one, int64_t spare)
{
    sizing place = sizing_of(in, one, spare);
    const model_shape *shape = place.shape;
    one->layers = one->cpu_experts = 0;
    if (!in->on_gpu)
        return layout_of(&place, OFFLOAD_NONE).fault;
    /* Experts are read least for their size, so they are the first to go. */
    int64_t most = shape->expert_bytes ? shape->layer_count : 0;
    for (int64_t count = 0; count <= most; count++) {
        int64_t on_gpu = bytes_with_experts(&place, count);
        if (on_gpu <= place.gpu_room &&
            (!count || shape->weights_bytes - on_gpu < place.host_room)) {
            one->layers = ALL_LAYERS;
            one->cpu_experts = count;
            return NULL;
        }
    }
    layout laid = layout_of_layers(&place, shape->layer_count);
    one->layers = laid.layers;
    return laid.fault;
}

bool choice_retreat(choice *one, int64_t layers)
{
    const model_shape *shape = one->model->shape;
    int64_t count = shape->layer_count;
    if (one->layers == ALL_LAYERS && shape->expert_bytes && one->cpu_experts < count) {
        one->cpu_experts = one->cpu_experts + layers < count ? one->cpu_experts + layers : count;
        return true;
    }
    one->layers = (one->layers == ALL_LAYERS ? count + 1 : one->layers) - layers;
    return one->layers > 0;
}

bool choice_is_all_on_gpu(const choice *one)
{
    return one->layers == ALL_LAYERS && !one->cpu_experts;
}

int64_t choice_bytes(const survey *in, const choice *one)
{
    sizing place = sizing_of(in, one, 0);
    place.gpu_room = INT64_MAX;
    if (!in->on_gpu)
        return layout_of(&place, OFFLOAD_NONE).on_host + layout_compute_bytes(&place);
    if (one->layers == ALL_LAYERS)
        return bytes_with_experts(&place, one->cpu_experts);
    return layout_of_layers(&place, one->layers).on_gpu + layout_compute_bytes(&place);
}

static void add_number(const bfw_host *host, bfw_value *words, const char *name, int64_t number)
{
    words_add(host, words, name, host->format("%" PRId64, number));
}

bfw_value *choice_flags(const survey *in, const choice *one)
{
    const bfw_host *host = in->host;
    bfw_value *words = host->new_list();
    if (in->on_gpu)
        add_number(host, words, "-ngl", one->layers);
    if (one->cpu_experts)
        add_number(host, words, "-ncmoe", one->cpu_experts);
    if (survey_offers(in, "-fa"))
        words_add(host, words, "-fa", one->flash ? "on" : "off");
    if (!text_is(one->cache, "f16"))
        words_extend(host, words,
                     (const char *const[]){"-ctk", one->cache, "-ctv", one->cache, NULL});
    if (one->ubatch != FLAGS_DEFAULT_UBATCH)
        add_number(host, words, "-ub", one->ubatch);
    if (!choice_is_all_on_gpu(one))
        add_number(host, words, "-t", one->threads);
    return words;
}

static int64_t number_after(const bfw_host *host, const bfw_value *words, const char *name)
{
    EACH_ITEM (word, words)
        if (text_is(host->text(word), name))
            return host->integer(host->at(words, word_index + 1));
    return 0;
}

choice choice_of_case(const survey *in, const bfw_value *reported)
{
    const bfw_host *host = in->host;
    const bfw_value *axes = host->get(reported, "axes");
    const bfw_value *args = host->get(host->get(reported, "params"), "args");
    return (choice){survey_model(in, text_at(host, axes, "model")),
                    text_at(host, axes, "cache"),
                    text_is(text_at(host, axes, "flash"), "on"),
                    host->integer(host->get(axes, "ubatch")),
                    host->integer(host->get(axes, "threads")),
                    number_after(host, args, "-ngl"),
                    number_after(host, args, "-ncmoe")};
}
