#include "stages.h"

#include "fit.h"
#include "kit/kit.h"
#include "placement.h"
#include "quality/quality.h"

#include <string.h>

static void detail_sizes(const setup *self)
{
    const bfw_host *host = self->build->host;
    const model_shape *shape = self->model_count == 1 ? self->models[0].shape : NULL;
    if (!shape)
        return;
    const bfw_value *flags = layout_flags(host, self->build->request, self->flags);
    model_context context = layout_context(host, shape, flags, self->context);
    int64_t cache = model_cache_bytes(shape, &context);
    host->detail(host, "weights_bytes", host->new_integer(shape->weights_bytes));
    host->detail(host, "kv_bytes", cache < 0 ? NULL : host->new_integer(cache));
}

static void detail_models(const setup *self)
{
    const bfw_host *host = self->build->host;
    bfw_value *names = host->new_list();
    for (const weights *model = self->models; model < self->end; model++) {
        const char *name = model->source.name ? model->source.name : model->spec;
        name = strrchr(name, '/') ? strrchr(name, '/') + 1 : name;
        name = model->quantize ? host->format("%s as %s", name, model->quantize) : name;
        if (model != self->draft)
            words_add(host, names, name, NULL);
    }
    host->detail(host, "model", host->new_text(words_join(host, names, ", ")));
}

static void detail_settings(const setup *self)
{
    const bfw_host *host = self->build->host;
    const request *asked = self->build->request;
    bfw_value *settings = host->new_list();
    EACH_MEMBER (name, self->flags) {
        const char *values = words_join(host, host->get(self->flags, name), ",");
        if (host->get(self->flags, name))
            words_add(host, settings, *values ? host->format("%s %s", name, values) : name, NULL);
    }
    if (self->draft)
        words_add(host, settings, host->format("the draft %s", self->draft->source.name), NULL);
    /* The heading is for posting, so it leaves out words that hold a secret. */
    if (host->count(asked->unparsed) && !words_have(host, asked->unparsed, "-hft") &&
        !words_have(host, asked->unparsed, "--hf-token"))
        words_add(host, settings, words_quote(host, asked->unparsed), NULL);
    host->detail(host, "settings", settings);
}

static void detail_downloads(const setup *self, const model_files *reference)
{
    const bfw_host *host = self->build->host;
    bfw_value *downloads = host->new_list();
    int64_t bytes = 0;
    for (const weights *model = self->models; model < self->end; model++) {
        if (model->present || !model->source.download)
            continue;
        words_add(host, downloads, model->source.download, NULL);
        bytes += model->source.download_bytes;
    }
    if (reference && reference->download && !words_have(host, downloads, reference->download)) {
        words_add(host, downloads, reference->download, NULL);
        bytes += reference->download_bytes;
    }
    if (host->count(downloads)) {
        host->detail(host, "download", host->new_text(words_join(host, downloads, ", ")));
        host->detail(host, "download_bytes", host->new_integer(bytes));
    }
}

static void detail_note(const setup *self, const bfw_value *fitted, const char *of_quality)
{
    const bfw_host *host = self->build->host;
    const request *asked = self->build->request;
    const weights *model = &self->models[0];
    bfw_value *parts = host->new_list();
    if (model->source.unknown && !model->shape)
        words_add(host, parts, host->format("size unknown: %s", model->source.unknown), NULL);
    if (asked->quantize && !model->present)
        words_add(host, parts, host->format("to be converted to %s", asked->quantize), NULL);
    if (self->fit.note)
        words_add(host, parts, self->fit.note, NULL);
    if (self->fit.crowded)
        words_add(host, parts, self->fit.crowded, NULL);
    if (asked->fit && !fitted)
        words_add(host, parts, "llama-fit-params will place it", NULL);
    if (setup_is_for_gpu(self) && hardware_fallback(&self->have))
        words_add(host, parts, "llama.cpp sees no GPU", NULL);
    if (of_quality)
        words_add(host, parts, of_quality, NULL);
    /* Even an empty note is given, to replace the one from before prepare. */
    host->detail(host, "note",
                 host->count(parts) ? host->new_text(words_join(host, parts, "; ")) : NULL);
}

static int32_t fingerprint_models(const setup *self)
{
    const bfw_host *host = self->build->host;
    bfw_value *parts = host->new_list();
    for (const weights *model = self->models; model < self->end; model++) {
        if (!model->fingerprint)
            return host->stop(host, BFW_PENDING, "the model is not known yet");
        if (model != self->draft)
            words_add(host, parts, model->fingerprint, NULL);
    }
    host->fingerprint(host, "model", words_join(host, parts, ", "));
    if (self->draft)
        host->fingerprint(host, "draft", self->draft->fingerprint);
    return BFW_OK;
}

static llama_job measured_job(const llama_engine *build, const bfw_value *args,
                              const bfw_value *files)
{
    llama_job job = engine_job(build, build->request->program, args);
    job.reads = build->host->words(files);
    job.measured = true;
    return job;
}

int32_t stages_describe(const llama_engine *build, stages_speller *spell, setup *out)
{
    const bfw_host *host = build->host;
    const bfw_value *fitted = case_derived(host, "fitted");
    quality_plan quality;
    int32_t status = quality_describe(build, &quality);
    if (status == BFW_OK)
        status = setup_open(build, out);
    if (status != BFW_OK)
        return status;
    status = setup_place(out, fitted);
    detail_sizes(out);
    if (status != BFW_OK)
        return status;
    llama_job job = measured_job(build, NULL, setup_files(out));
    const char *fault = spell(out, &job);
    if (fault)
        return host->refuse(host, "args", fault);
    host->show_command(host, build->launcher->command(host, &job));
    detail_downloads(out, quality.source);
    detail_note(out, fitted, quality.note);
    detail_models(out);
    detail_settings(out);
    EACH_ITEM (note, build->request->history.notes)
        host->warn(host, host->text(note));
    status = fingerprint_models(out);
    if (status == BFW_OK && build->id)
        status = quality_fingerprint(build, &quality);
    return build->id ? status : engine_pending(build);
}

/* The variables and the prefix that the figures were measured with. */
static bfw_value *surroundings(const llama_engine *build)
{
    const bfw_host *host = build->host;
    const bfw_value *env = host->get(host->params, "env");
    bfw_value *variables = host->new_list(), *words = host->new_list();
    EACH_MEMBER (name, env)
        if (host->type(host->get(env, name)) == BFW_STRING)
            words_add(host, variables, host->format("%s=%s", name, text_at(host, env, name)), NULL);
    words_extend(host, variables, host->words(build->selection));
    if (host->count(variables))
        words_add(host, words, "env", NULL);
    words_extend(host, words, host->words(variables));
    words_extend(host, words, host->words(host->get(host->params, "wrap")));
    return words;
}

void stages_detail_use(const setup *self, const bfw_value *args)
{
    const bfw_host *host = self->build->host;
    const request *asked = self->build->request;
    if (asked->fit && !case_derived(host, "fitted"))
        return;
    bfw_value *words = surroundings(self->build), *use = host->new_map();
    llama_job bare = engine_job(self->build, "llama-server", NULL);
    bool single =
        text_is(self->build->launcher->command(host, &bare)[1], engine_verb(bare.program));
    words_add(host, words, single ? "llama" : bare.program,
              single ? engine_verb(bare.program) : NULL);
    words_extend(host, words, host->words(args));
    host->put(use, "title", host->new_text("llama-server with the same settings"));
    host->put(use, "command", words);
    host->detail(host, "use", use);
}

/* All that can end the case is looked at before it costs a download. */
static int32_t settle(setup *self, const bfw_value *fitted, stages_speller *spell, llama_job *job)
{
    const bfw_host *host = self->build->host;
    int32_t status = setup_place(self, fitted);
    if (status != BFW_OK)
        return status;
    /* Only here, and not in describe: what is stored must not depend on what is free. */
    if (self->fit.crowded && !host->get(host->context, "kept"))
        return host->stop(host, BFW_SKIPPED, self->fit.crowded);
    *job = measured_job(self->build, NULL, setup_files(self));
    const char *fault = spell(self, job);
    if (fault)
        return host->stop(host, BFW_FAILED, fault);
    fault = setup_is_for_gpu(self) ? hardware_fallback(&self->have) : NULL;
    return fault && case_verifies(host) ? host->stop(host, BFW_INVALID, fault) : BFW_OK;
}

static void derive_words(const bfw_host *host, const char *key, const char *const *words)
{
    bfw_value *list = host->new_list();
    words_extend(host, list, words);
    host->derive(host, key, list);
}

/* For this sitting's hooks, and through context.kept for a later sitting's. */
static void keep(const bfw_host *host, const char *key, const bfw_value *value)
{
    host->derive(host, key, value);
    host->detail(host, key, value);
}

int32_t stages_prepare(const llama_engine *build, stages_speller *spell, setup *out)
{
    const bfw_host *host = build->host;
    const bfw_value *fitted = host->get(host->get(host->context, "kept"), "fitted");
    llama_job job = {0};
    int32_t status = setup_open(build, out);
    if (status == BFW_OK)
        status = settle(out, NULL, spell, &job);
    for (weights *model = out->models; status == BFW_OK && model < out->end; model++)
        status = weights_fetch(build, model);
    if (status == BFW_OK && build->request->fit && !fitted)
        status = fit_run(out, &fitted);
    if (status == BFW_OK)
        status = settle(out, fitted, spell, &job);
    if (status != BFW_OK)
        return status;
    if (out->fit.crowded)
        host->warn(host,
                   host->format("the earlier runs' placement is kept, but %s", out->fit.crowded));
    if (fitted)
        keep(host, "fitted", fitted);
    if (build->request->offload == OFFLOAD_LAYERS)
        keep(host, "gpu_layers",
             host->new_integer(host->integer(host->at(host->get(out->flags, "-ngl"), 0))));
    derive_words(host, "args", job.args);
    derive_words(host, "files", job.reads);
    host->derive(host, "remedy",
                 host->new_text(offload_remedy(build, &out->have, out->models[0].shape,
                                               out->context, out->flags)));
    placement_prepare(host, &out->have, setup_is_for_gpu(out), out->expected);
    return quality_prepare(out, job.reads);
}

llama_job stages_job(const llama_engine *build)
{
    const bfw_host *host = build->host;
    return measured_job(build, case_derived(host, "args"), case_derived(host, "files"));
}

int32_t stages_conclude(const bfw_host *host, int32_t status, const char *wrong)
{
    if (wrong && status != BFW_OK && !case_verifies(host))
        host->warn(host, wrong);
    else if (wrong)
        return host->stop(host, BFW_INVALID, wrong);
    return status;
}
