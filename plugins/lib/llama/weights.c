#include "weights.h"

#include "kit/kit.h"
#include "log.h"
#include "models/disk.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *models_dir(const bfw_host *host)
{
    return text_at(host, host->params, "models_dir");
}

/* FNV-1a: tells apart the conversions of different files of one name. */
static uint32_t hash_of(const char *text)
{
    uint32_t hash = 2166136261U;
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 16777619U;
    return hash;
}

static const char *converted_path(const bfw_host *host, const model_files *source, const char *type)
{
    const bfw_value *stem = host->match(
        "(?s)^(.{0,50}?)(?:(?:-[0-9]{5}-of-[0-9]{5})?\\.gguf\\z|\\z|(?<=.{50}))", source->name);
    const char *name = text_at(host, stem, "1");
    const char *identity = host->format("%s %s", source->name, source->fingerprint);
    /* Archives and package stores give many files one time, in whole seconds. */
    const char *real = realpath(source->path, host->alloc(PATH_MAX));
    if (real && host->match("modified [0-9]+\\.0+\\z", source->files->version))
        identity = host->format("%s %s", identity, real);
    return host->format("%s/%s.%08" PRIx32 ".%s.gguf", model_directory(host, models_dir(host)),
                        text_swap(host, name ? name : "model", ',', '_'), hash_of(identity), type);
}

static int32_t read_shape(const bfw_host *host, model_files *files, model_shape **out)
{
    model_shape *shape = host->alloc(sizeof *shape);
    int32_t status = model_read_shape(host, files, shape);
    *out = status == BFW_OK ? shape : NULL;
    return status == BFW_PENDING ? BFW_OK : status;
}

/* The shape that the model is likely to have as `type`; NULL for a type of unknown size. */
static model_shape *estimate(model_shape *shape, const char *type)
{
    double bits = model_file_type_bits(type);
    if (!shape || !shape->weights_bytes || bits <= 0)
        return NULL;
    double ratio = bits / 8 * (double)shape->parameters / (double)shape->weights_bytes;
    int64_t *totals[] = {&shape->weights_bytes, &shape->expert_bytes, &shape->non_layer_bytes,
                         &shape->input_bytes, &shape->output_bytes};
    for (size_t i = 0; i < LENGTH(totals); i++)
        *totals[i] = (int64_t)((double)*totals[i] * ratio);
    for (model_layer *layer = shape->layers; layer < shape->layers + shape->layer_count; layer++) {
        layer->bytes = (int64_t)((double)layer->bytes * ratio);
        layer->expert_bytes = (int64_t)((double)layer->expert_bytes * ratio);
    }
    return shape;
}

static int32_t find_converted(const bfw_host *host, const char *type, weights *out)
{
    out->path = converted_path(host, &out->source, type);
    out->fingerprint = host->format("%s as %s", out->source.fingerprint, type);
    out->present = access(out->path, F_OK) == 0;
    if (out->present) {
        model_files converted;
        int32_t status = model_resolve(host, out->path, NULL, &converted);
        return status == BFW_OK ? read_shape(host, &converted, &out->shape) : status;
    }
    int32_t status = read_shape(host, &out->source, &out->shape);
    out->shape = estimate(out->shape, type);
    return status;
}

int32_t weights_find(const llama_engine *build, const char *spec, const char *quantize,
                     weights *out)
{
    const bfw_host *host = build->host;
    *out = (weights){.spec = spec, .quantize = quantize};
    int32_t status = model_resolve(host, spec, models_dir(host), &out->source);
    if (status != BFW_OK)
        return status == BFW_PENDING ? BFW_OK : status;
    if (quantize)
        return find_converted(host, quantize, out);
    out->path = out->source.path;
    out->fingerprint = out->source.fingerprint;
    out->present = out->source.present;
    return read_shape(host, &out->source, &out->shape);
}

static void list_source(const bfw_host *host, const model_files *source, bfw_value *files)
{
    for (size_t i = 0; i < source->count; i++)
        words_add(host, files, source->files[i].path, NULL);
}

void weights_list_files(const bfw_host *host, const weights *model, bfw_value *files)
{
    if (model->quantize && model->path)
        words_add(host, files, model->path, NULL);
    else
        list_source(host, &model->source, files);
}

static void show_progress(const bfw_host *host, void *what, int32_t stream, const char *line)
{
    (void)stream;
    const bfw_value *tensor = host->match("^\\[ *([0-9]+)/ *([0-9]+)\\]", line);
    if (tensor)
        host->progress(host, what, host->number(host->get(tensor, "1")),
                       host->number(host->get(tensor, "2")), "tensors");
}

static int32_t run_quantizer(const llama_engine *build, const weights *model, const char *directory,
                             const char *partial)
{
    const bfw_host *host = build->host;
    const char *type = model->quantize;
    bfw_value *args = host->new_list(), *reads = host->new_list();
    words_add(host, args, "--allow-requantize", engine_path(build, model->source.path));
    words_add(host, args, engine_path(build, partial), type);
    list_source(host, &model->source, reads);
    llama_job job = engine_job(build, "llama-quantize", args);
    job.reads = host->words(reads);
    job.writes = directory;
    job.needs_gpu = false;
    job.on_line = show_progress;
    job.user = (void *)host->format("converting %s to %s", model->source.name, type);
    const bfw_process *process;
    int32_t status = engine_run(build, &job, &process);
    if (status == BFW_OK || status == BFW_CANCELLED)
        return status;
    return host->stop(host, BFW_FAILED,
                      host->format("cannot convert %s to %s: %s", model->source.name, type,
                                   log_ending(host, job.program, process)));
}

static int32_t publish(const bfw_host *host, const char *partial, const char *path)
{
    int error = disk_publish(partial, path);
    if (error)
        return host->stop(host, BFW_FAILED,
                          host->format("cannot write %s: %s", path, strerror(error)));
    host->own(host, "quantized model", path, disk_stat(host, path).bytes, NULL);
    return BFW_OK;
}

static int32_t convert(const llama_engine *build, const weights *model)
{
    const bfw_host *host = build->host;
    int32_t status = host->lock(host, host->format("quantize %s", model->path));
    if (status != BFW_OK || access(model->path, F_OK) == 0)
        return status;
    const char *directory = model_directory(host, models_dir(host));
    /* A name of its own, since machines may share the directory without sharing the lock. */
    const char *machine = text_at(host, host->get(host->context, "machine"), "id");
    const char *partial =
        host->format("%s.%08" PRIx32 ".part", model->path,
                     hash_of(host->format("%s %s", machine ? machine : "",
                                          text_at(host, host->context, "cache"))));
    unlink(partial);
    status = model_make_room(host, directory, model->shape ? model->shape->weights_bytes : 0);
    if (status == BFW_OK)
        status = run_quantizer(build, model, directory, partial);
    if (status == BFW_OK)
        status = publish(host, partial, model->path);
    unlink(partial);
    return status;
}

int32_t weights_fetch(const llama_engine *build, weights *model)
{
    if (model->present)
        return BFW_OK;
    int32_t status = model_fetch(build->host, &model->source);
    if (status == BFW_OK)
        status = weights_find(build, model->spec, model->quantize, model);
    if (status != BFW_OK || !model->quantize)
        return status;
    status = convert(build, model);
    return status == BFW_OK ? weights_find(build, model->spec, model->quantize, model) : status;
}
