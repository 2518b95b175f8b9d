#include "setup.h"

#include "expected.h"
#include "flags.h"
#include "kit/kit.h"
#include "layout.h"
#include "spell.h"
#include "sweep.h"

#include <string.h>

static int32_t find_model(setup *self, const char *spec, const char *quantize)
{
    const bfw_host *host = self->build->host;
    weights *model = self->end++;
    int32_t status = weights_find(self->build, spec, quantize, model);
    if (status == BFW_OK && !self->build->request->serves && model->path &&
        strchr(engine_path(self->build, model->path), ','))
        return host->stop(host, BFW_FAILED,
                          host->format("%s: llama-bench cannot open a path with a comma; rename "
                                       "it, or link to it from a path without one",
                                       model->path));
    return status;
}

/* The draft goes where the model goes, and leaves it that much less room. */
static int32_t add_draft(setup *self)
{
    const bfw_host *host = self->build->host;
    const request *asked = self->build->request;
    self->draft = self->end;
    int32_t status = find_model(self, asked->draft, NULL);
    const model_shape *shape = self->draft->shape;
    if (status != BFW_OK || !shape)
        return status;
    model_context context =
        layout_context(host, shape, layout_flags(host, asked, asked->flags), asked->context);
    context.type_k = context.type_v = NULL; /* -ctk and -ctv are the model's alone */
    int64_t cache = model_cache_bytes(shape, &context);
    hardware_set_aside(&self->have, shape->weights_bytes + (cache > 0 ? cache : 0),
                       asked->offload != OFFLOAD_NONE);
    return BFW_OK;
}

int32_t setup_open(const llama_engine *build, setup *out)
{
    const bfw_host *host = build->host;
    const char *const *specs = host->words(build->request->models);
    size_t count = host->count(build->request->models);
    weights *models = host->alloc((count + 1) * sizeof(weights));
    *out = (setup){.build = build, .models = models, .end = models, .model_count = count};
    int32_t status = build->id ? engine_flags(build, &out->help) : BFW_OK;
    if (status == BFW_OK)
        status = hardware_read(build, &out->have);
    for (size_t i = 0; status == BFW_OK && i < count; i++)
        status = find_model(out, specs[i], build->request->quantize);
    return status == BFW_OK && build->request->draft ? add_draft(out) : status;
}

bool setup_is_for_gpu(const setup *self)
{
    const bfw_host *host = self->build->host;
    const request *asked = self->build->request;
    const bfw_value *devices = host->get(asked->flags, "-dev");
    const bfw_value *layers = host->get(asked->flags, "-ngl");
    if (asked->offload)
        return asked->offload != OFFLOAD_NONE;
    if (flags_is_only(host, asked->flags, "-dev", "none") ||
        flags_is_only(host, asked->flags, "-ngl", "0"))
        return false;
    /* An integrated GPU, whose memory is unknown, is no reason to expect a GPU build. */
    bool fits_gpu = asked->fit && self->have.vram > 0;
    return layers || fits_gpu || asked->gpus ||
           host->count(devices) > (size_t)words_have(host, devices, "auto");
}

static int64_t choose_context(const setup *self, const bfw_value *fitted)
{
    const request *asked = self->build->request;
    const model_shape *shape = self->models[0].shape;
    int64_t context = self->build->host->integer(self->build->host->get(fitted, "context"));
    if (!context)
        context = asked->context;
    if (!context && (asked->auto_depths || asked->fit || asked->serves) && shape)
        context = shape->trained_context;
    return context;
}

int32_t setup_place(setup *self, const bfw_value *fitted)
{
    const bfw_host *host = self->build->host;
    const request *asked = self->build->request;
    const bfw_value *placement = host->get(fitted, "flags");
    self->flags = map_copy(host, asked->flags);
    map_merge(host, self->flags, placement);

    self->context = choose_context(self, fitted);
    if (asked->auto_depths && self->context)
        sweep_fill_context(host, self->flags, self->context);
    sweep_sort_depths(host, self->flags);
    int64_t needed = request_tokens(host, asked, self->flags);
    if (needed > self->context)
        self->context = needed;

    int32_t status = BFW_OK;
    if (asked->offload)
        status = offload_place(self->build, &self->have, self->models[0].shape, self->context,
                               self->flags, &self->fit);
    bool needs_gpu =
        asked->offload ? asked->offload != OFFLOAD_NONE : asked->gpus && setup_is_for_gpu(self);
    if (status == BFW_OK && needs_gpu)
        status = hardware_require_gpu(self->build, &self->have);
    if (self->model_count == 1)
        self->expected = expected_of(host, self->models[0].shape, self->flags);
    spell_adapt(host, self->help, self->flags);
    return status;
}

const bfw_value *setup_files(const setup *self)
{
    bfw_value *files = self->build->host->new_list();
    for (const weights *model = self->models; model < self->end; model++)
        weights_list_files(self->build->host, model, files);
    return files;
}
