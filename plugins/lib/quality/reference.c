#include "reference.h"

#include "kit/kit.h"
#include "models/disk.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static const bfw_value *baseline_quality(const bfw_host *host, const reference *self,
                                         const char *section)
{
    return host->get(host->get(self->baseline, section), "quality");
}

/* A baseline that a rule skips, or that does not ask for quality, has only its parameters. */
static const char *baseline_model(const llama_engine *build, const reference *self)
{
    const bfw_host *host = build->host;
    if (!self->baseline)
        return host->text(host->at(build->request->models, 0));
    const char *described = text_at(host, baseline_quality(host, self, "details"), "model");
    if (described || !strstr(member_text(host, self->baseline, "runner"), "llama"))
        return described;
    return text_at(host, host->get(self->baseline, "params"), "model");
}

static bool agree(const bfw_host *host, const bfw_value *one, const bfw_value *other,
                  const char *key)
{
    return text_is(text_at(host, one, key), text_at(host, other, key));
}

int32_t reference_find(const llama_engine *build, reference *out)
{
    const bfw_host *host = build->host;
    const bfw_value *baseline = host->get(host->context, "baseline");
    *out = (reference){.baseline = host->integer(host->get(baseline, "is_self")) ? NULL : baseline};
    quality_settings *settings = &out->settings;
    if (settings_read(host, settings) != BFW_OK)
        return BFW_FAILED;
    const char *spec = settings->reference ? settings->reference : baseline_model(build, out);
    if (!spec)
        return host->refuse(host, "quality",
                            "the baseline names no model of llama.cpp; set quality.reference");
    bfw_value *own = host->new_map();
    host->put(own, "reference", host->new_text(spec));
    host->put(own, "model", host->at(build->request->models, 0));
    host->put(own, "text_sha256", host->new_text(settings->text.sha256));
    host->put(own, "chunks", host->new_integer(settings->chunks));
    host->put(own, "context", host->new_integer(settings->context));
    host->put(own, "flags", host->new_text(scorer_digest_request(host, build->request)));
    host->detail(host, "quality", own);

    const bfw_value *theirs = baseline_quality(host, out, "details");
    bool same_chunks = agree(host, own, theirs, "text_sha256") &&
                       agree(host, own, theirs, "chunks") && agree(host, own, theirs, "context");
    out->is_baselines = same_chunks && agree(host, own, theirs, "reference");
    if (theirs && !out->is_baselines && host->integer(host->get(baseline, "compared")))
        return host->refuse(host, "quality",
                            "variants are compared chunk by chunk, so they need the baseline's "
                            "reference, text, chunks and context");
    return weights_find(build, spec, NULL, &out->model);
}

int32_t reference_fingerprint(const bfw_host *host, const reference *self)
{
    if (!self->model.fingerprint)
        return host->stop(host, BFW_PENDING, "the reference is not known yet");
    host->fingerprint(host, "quality text", self->settings.text.sha256);
    host->fingerprint(host, "reference", self->model.fingerprint);
    if (!self->is_baselines)
        return BFW_OK;
    if (text_is(text_at(host, self->baseline, "status"), "pending"))
        return host->stop(host, BFW_PENDING, "the baseline, which makes the reference, is pending");
    host->fingerprint(host, "reference",
                      scorer_digest_engine(host, host->get(self->baseline, "fingerprint")));
    host->fingerprint(host, "reference",
                      text_at(host, baseline_quality(host, self, "details"), "flags"));
    /* Where they are the case's own too, a change makes it stale anyway. */
    const char *variables = scorer_digest_variables(host, host->get(self->baseline, "params"));
    if (!text_is(variables, scorer_digest_variables(host, host->params)))
        host->fingerprint(host, "reference's env", variables);
    return BFW_OK;
}

int64_t reference_bytes(const reference *self)
{
    const quality_settings *settings = &self->settings;
    int64_t chunks = (int64_t)settings->text.length / settings->context + 1; /* a token a byte */
    return self->model.shape ? logits_bytes(settings->context, self->model.shape->vocabulary,
                                            chunks < settings->chunks ? chunks : settings->chunks)
                             : 0;
}

static const char *path_of(const bfw_host *host, const reference *self, const char *name)
{
    return host->format("%s/%s", self->folder, name);
}

const char *reference_scratch(const bfw_host *host, const reference *self)
{
    return path_of(host, self, "logits.part");
}

static int32_t check_write(const bfw_host *host, const char *path, int error)
{
    if (!error)
        return BFW_OK;
    return host->stop(host, BFW_FAILED,
                      host->format("cannot write %s: %s; free some space, or set BFW_CACHE to "
                                   "another directory",
                                   path, strerror(error)));
}

const bfw_value *reference_recall(const bfw_host *host, const reference *self, const char *name)
{
    return host->parse_json(disk_read_text(host, path_of(host, self, name)));
}

int32_t reference_keep(const bfw_host *host, const reference *self, const char *name,
                       const bfw_value *map)
{
    const char *path = path_of(host, self, name);
    return check_write(host, path, disk_write_text(host, path, host->to_json(map, 0)));
}

/* Takes the folder of `key`, and sets *whole if it holds all that it should. */
static int32_t enter(const bfw_host *host, reference *self, const char *key, bool *whole)
{
    const char *name = text_at(host, host->match("^([\\w.-]{0,60})", self->model.source.name), "1");
    self->key = key;
    self->folder =
        host->format("%s/quality/%s-%s", text_at(host, host->context, "cache"), name, key);
    self->text_path = path_of(host, self, "text");
    int32_t status = host->lock(host, host->format("the reference %s", self->folder));
    const bfw_value *record = reference_recall(host, self, "reference.json");
    self->weights = text_at(host, record, "weights");
    self->ppl = host->number(host->get(record, "ppl"));
    *whole = self->weights && !logits_read(host, path_of(host, self, "logits"), &self->output) &&
             disk_stat(host, self->text_path).bytes == (int64_t)self->settings.text.length;
    return status;
}

/* The folder is listed at once, so that what a kill leaves in it can be pruned. */
static int32_t lay_out(const bfw_host *host, const reference *self)
{
    int64_t bytes = reference_bytes(self);
    int32_t status = check_write(host, self->folder, disk_make_directory(host, self->folder));
    if (status != BFW_OK)
        return status;
    host->own(host, "reference logits", self->folder, bytes, NULL);
    unlink(reference_scratch(host, self));
    unlink(path_of(host, self, "logits"));
    if (model_make_room(host, self->folder, bytes) != BFW_OK)
        return host->stop(host, BFW_FAILED,
                          host->format("%s has no room for %s of the reference's logits; free some "
                                       "space, lower quality.chunks, or set BFW_CACHE to a larger "
                                       "disk",
                                       self->folder, text_of_bytes(host, bytes)));
    return check_write(host, self->text_path,
                       disk_write_text(host, self->text_path, self->settings.text.text));
}

/* A reference is often larger than the case for which the GPUs were divided up. */
static int32_t score(const scorer *maker, reference *self, scores *out)
{
    static const char *const placing[] = {"-ot", "-ncmoe", "-ts"};
    const bfw_host *host = maker->build->host;
    const char *what = host->format("scoring the reference %s", self->model.source.name);
    self->output = (logits){reference_scratch(host, self), (int32_t)self->settings.context,
                            .chunks = (int32_t)self->settings.chunks};
    int32_t status = perplexity_write(maker, what, self->text_path, &self->output, out);
    if (status != BFW_OOM || text_is(flags_first(host, maker->flags, "-ngl"), "0"))
        return status;
    scorer on_host = scorer_with(maker, "-ngl", "0");
    for (size_t i = 0; i < LENGTH(placing); i++)
        on_host = scorer_with(&on_host, placing[i], NULL);
    return perplexity_write(&on_host, what, self->text_path, &self->output, out);
}

static int32_t publish(const bfw_host *host, reference *self)
{
    const char *partial = self->output.path;
    self->output.path = path_of(host, self, "logits");
    int error = disk_publish(partial, self->output.path);
    bfw_value *record = host->new_map();
    host->put(record, "weights", host->new_text(self->weights));
    host->put(record, "ppl", host->new_number(self->ppl));
    return error ? check_write(host, self->output.path, error)
                 : reference_keep(host, self, "reference.json", record);
}

static int32_t make(const scorer *own, const scorer *maker, reference *self)
{
    const bfw_host *host = own->build->host;
    scores scored = {0};
    int32_t status = lay_out(host, self);
    if (status == BFW_OK)
        status = score(maker, self, &scored);
    self->weights = scorer_weights(maker);
    self->ppl = scored.ppl;
    if (status == BFW_OK && scored.broken)
        status = host->stop(
            host, text_is(self->weights, scorer_weights(own)) ? BFW_INVALID : BFW_FAILED,
            host->format("the output of the reference %s is NaN; mend that model or this "
                         "llama.cpp, or set quality.reference to another",
                         self->model.source.name));
    if (status == BFW_OK)
        status = publish(host, self);
    unlink(reference_scratch(host, self));
    return status;
}

int32_t reference_open(const scorer *own, reference *self)
{
    const bfw_host *host = own->build->host;
    const char *made = text_at(host, host->get(self->baseline, "derived"), "reference");
    bool whole = false;
    self->is_baselines &= made != NULL;
    if (self->is_baselines) {
        int32_t status = enter(host, self, made, &whole);
        if (status != BFW_OK || whole)
            return status;
        return host->stop(host, BFW_FAILED,
                          host->format("the reference's logits in %s are no longer whole; run "
                                       "again to have them made anew",
                                       self->folder));
    }
    scorer maker = scorer_with(own, "-ctk", NULL);
    maker = scorer_with(&maker, "-ctv", NULL);
    maker.model = &self->model;
    int32_t status = weights_fetch(own->build, &self->model);
    if (status == BFW_OK)
        status = enter(host, self, scorer_key(&maker, &self->settings), &whole);
    if (status == BFW_OK && !whole)
        status = make(own, &maker, self);
    if (status == BFW_OK)
        host->derive(host, "reference", host->new_text(self->key));
    return status;
}
