#include "bench.h"

#include "fit.h"
#include "flags.h"
#include "kit/kit.h"
#include "offload.h"
#include "spell.h"

#include <inttypes.h>

enum { CONTEXT_STEP = 256 };

/* llama-bench's --help does not list its cache types, and forks add their own. */
static const char *check_cache_types(const setup *self, const char *name)
{
    const bfw_host *host = self->build->host;
    for (const char *const *type = host->words(host->get(self->flags, name)); *type; type++) {
        const bfw_value *answer;
        if (self->help && !host->match("^(b?f16|q[458]_0|q[45]_1|iq4_nl)\\z", *type) &&
            engine_ask(self->build, "llama-bench",
                       (const char *const[]){name, *type, "--help", NULL}, &answer) == BFW_OK &&
            host->integer(host->get(answer, "exit_code")))
            return host->format("this llama-bench cannot honour %s %s; it takes f16, bf16, q8_0, "
                                "q5_1, q5_0, q4_1, q4_0 and iq4_nl",
                                name, *type);
    }
    return NULL;
}

static const char *checked_args(const setup *self, bfw_value **args)
{
    const char *fault = setup_args(self, args);
    if (!fault)
        fault = check_cache_types(self, "-ctk");
    return fault ? fault : check_cache_types(self, "-ctv");
}

static void detail_sizes(const setup *self)
{
    const bfw_host *host = self->build->host;
    const model_shape *shape = self->model_count == 1 ? self->models[0].shape : NULL;
    if (!shape)
        return;
    model_context context = offload_context(host, shape, self->flags, self->context);
    int64_t cache = model_cache_bytes(shape, &context);
    host->detail(host, "weights_bytes", host->new_integer(shape->weights_bytes));
    host->detail(host, "kv_bytes", cache < 0 ? NULL : host->new_integer(cache));
}

static void detail_downloads(const setup *self)
{
    const bfw_host *host = self->build->host;
    bfw_value *downloads = host->new_list();
    int64_t bytes = 0;
    for (const weights *model = self->models; model < self->models + self->model_count; model++) {
        if (model->present || !model->source.download)
            continue;
        words_add(host, downloads, model->source.download, NULL);
        bytes += model->source.download_bytes;
    }
    if (host->count(downloads)) {
        host->detail(host, "download", host->new_text(words_join(host, downloads, ", ")));
        host->detail(host, "download_bytes", host->new_integer(bytes));
    }
}

static void detail_note(const setup *self, const bfw_value *fitted)
{
    const bfw_host *host = self->build->host;
    const request *asked = self->build->request;
    const weights *model = &self->models[0];
    bfw_value *parts = host->new_list();
    if (model->source.unknown && !model->shape)
        words_add(host, parts, host->format("size unknown: %s", model->source.unknown), NULL);
    if (asked->quantize && !model->present)
        words_add(host, parts, host->format("to be converted to %s", asked->quantize), NULL);
    if (self->note)
        words_add(host, parts, self->note, NULL);
    if (asked->fit && !fitted)
        words_add(host, parts, "llama-fit-params will place it", NULL);
    if (setup_is_for_gpu(self) && hardware_fallback(self->build, &self->have))
        words_add(host, parts, "llama.cpp sees no GPU", NULL);
    /* Even an empty note is given, to replace the one from before prepare. */
    host->detail(host, "note",
                 host->count(parts) ? host->new_text(words_join(host, parts, "; ")) : NULL);
}

/* The llama-server command that runs the model as this case does. A sweep has no single one. */
static void detail_server(const setup *self)
{
    const bfw_host *host = self->build->host;
    const request *asked = self->build->request;
    for (const flag *known = flags_known; known->name; known++)
        if ((known->takers & FLAG_SERVER) && flags_count(host, self->flags, known->name) > 1)
            return;
    if (self->model_count > 1 || !self->models[0].path)
        return;
    bfw_value *words = host->new_list(), *use = host->new_map();
    if (asked->gpus && asked->offload != OFFLOAD_NONE) {
        words_add(host, words, "env", NULL);
        engine_select_gpus(host, asked->gpus, words);
    }
    words_extend(host, words,
                 (const char *const[]){"llama-server", "-m", self->models[0].path, NULL});
    int64_t context = (self->context + CONTEXT_STEP - 1) / CONTEXT_STEP * CONTEXT_STEP;
    if (asked->context || asked->fit || asked->offload || host->get(self->flags, "-d"))
        words_add(host, words, "-c", host->format("%" PRId64, context));
    spell_common(host, self->help, self->flags, FLAG_SERVER, words);
    host->put(use, "title", host->new_text("llama-server with the same settings"));
    host->put(use, "command", words);
    host->detail(host, "use", use);
}

static int32_t fingerprint_models(const setup *self)
{
    const bfw_host *host = self->build->host;
    bfw_value *parts = host->new_list();
    for (size_t i = 0; i < self->model_count; i++) {
        if (!self->models[i].fingerprint)
            return host->stop(host, BFW_PENDING, "the model is not known yet");
        words_add(host, parts, self->models[i].fingerprint, NULL);
    }
    host->fingerprint(host, "model", words_join(host, parts, ", "));
    return BFW_OK;
}

static void show_command(const setup *self, const bfw_value *args)
{
    const bfw_host *host = self->build->host;
    llama_job job = engine_job(self->build, "llama-bench", args);
    job.reads = host->words(setup_files(self));
    job.measured = true;
    host->show_command(host, self->build->launcher->command(host, &job));
}

int32_t bench_describe(const llama_engine *build)
{
    const bfw_host *host = build->host;
    const bfw_value *fitted = host->get(host->get(host->context, "derived"), "fitted");
    setup self;
    int32_t status = setup_open(build, &self);
    if (status != BFW_OK)
        return status;
    status = setup_place(&self, fitted);
    detail_sizes(&self);
    if (status != BFW_OK)
        return status;
    bfw_value *args;
    const char *fault = checked_args(&self, &args);
    if (fault)
        return host->refuse(host, "args", fault);
    if (build->request->history.replaced_rules)
        host->warn(
            host,
            "a later -ot replaces an earlier one; to keep both, join their rules with a comma");
    if (build->request->history.replaced_pair)
        host->warn(host, "a later -pg replaces an earlier one; to measure both, make -pg an axis");
    show_command(&self, args);
    detail_downloads(&self);
    detail_note(&self, fitted);
    if (fitted)
        fit_detail(&self, fitted);
    if (fitted || !build->request->fit)
        detail_server(&self);
    status = fingerprint_models(&self);
    return build->id ? status : engine_pending(build);
}

/* All that can end the case is looked at before it costs a download. */
static int32_t settle(setup *self, const bfw_value *fitted, bfw_value **args)
{
    const bfw_host *host = self->build->host;
    const bfw_value *verify = host->get(host->params, "verify");
    int32_t status = setup_place(self, fitted);
    if (status != BFW_OK)
        return status;
    const char *fault = checked_args(self, args);
    if (fault)
        return host->stop(host, BFW_FAILED, fault);
    fault = setup_is_for_gpu(self) ? hardware_fallback(self->build, &self->have) : NULL;
    return fault && (!verify || host->integer(verify)) ? host->stop(host, BFW_INVALID, fault)
                                                       : BFW_OK;
}

static void derive(const setup *self, const bfw_value *args)
{
    const bfw_host *host = self->build->host;
    bfw_value *models = host->new_map(), *flags = map_copy(host, self->flags);
    for (const weights *model = self->models; model < self->models + self->model_count; model++)
        host->put(models, engine_path(self->build, model->path), host->new_text(model->spec));
    host->put(flags, "-m", self->build->request->models);
    host->derive(host, "args", args);
    host->derive(host, "files", setup_files(self));
    host->derive(host, "flags", flags);
    host->derive(host, "models", models);
    host->derive(host, "for_gpu", host->new_bool(setup_is_for_gpu(self)));
    host->derive(host, "idle_gpu", host->new_bool(self->have.real_vram > 0));
}

int32_t bench_prepare(const llama_engine *build)
{
    const bfw_host *host = build->host;
    const bfw_value *fitted = NULL;
    bfw_value *args = NULL;
    setup self;
    int32_t status = setup_open(build, &self);
    if (status == BFW_OK)
        status = settle(&self, NULL, &args);
    for (size_t i = 0; status == BFW_OK && i < self.model_count; i++)
        status = weights_fetch(build, &self.models[i]);
    if (status == BFW_OK && build->request->fit)
        status = fit_run(&self, &fitted);
    if (status == BFW_OK)
        status = settle(&self, fitted, &args);
    if (status != BFW_OK)
        return status;
    if (build->request->auto_depths && !host->get(self.flags, "-d"))
        return host->stop(host, BFW_FAILED,
                          "the model does not state its context, which automatic "
                          "depths need; set context");
    if (fitted)
        host->derive(host, "fitted", fitted);
    derive(&self, args);
    return BFW_OK;
}
