#include "digest.h"
#include "disk.h"
#include "download.h"
#include "http.h"
#include "names.h"
#include "places.h"

#include <errno.h>
#include <string.h>

static bool is_hub(const char *spec)
{
    return strncmp(spec, "hf:", 3) == 0;
}

static bool is_url(const bfw_host *host, const char *spec)
{
    return host->match("(?i)\\A[a-z][a-z0-9+]*://", spec) != NULL;
}

/* These return NULL, or what is wrong. */
static const char *parse_hub(const bfw_host *host, const char *text, remote_spec *out)
{
    const bfw_value *parts = host->match("\\Ahf:(?<repo>\\w[\\w.-]*/\\w[\\w.-]*)"
                                         "(?::(?<quant>[\\w.+-]+)|/(?<file>.+\\.(?i)gguf))?\\z",
                                         text);
    if (!parts || host->match("/\\.{0,2}/", text))
        return host->format("\"%s\" is neither hf:OWNER/REPO:QUANT nor hf:OWNER/REPO/FILE.gguf",
                            text);
    const char *repo = host->text(host->get(parts, "repo"));
    *out = (remote_spec){text, repo, repo, host->text(host->get(parts, "file")),
                         host->text(host->get(parts, "quant"))};
    return NULL;
}

static const char *parse_url(const bfw_host *host, const char *text, remote_spec *out)
{
    const char *first = host->text(host->at(names_of_shards(host, text), 0));
    const char *origin = http_origin(host, first), *path = http_path(host, first);
    if (!origin || !path)
        return host->format("\"%s\" is no http or https URL; write a blank in one as %%20", text);
    if (names_base(path)[0] == '\0' || names_base(path)[0] == '.')
        return host->format("\"%s\" names no file", text);
    /* The query may choose the file, or be a signature that must not be written down. */
    const char *query = strchr(first, '?');
    const char *source = host->format("%s%s", origin, path);
    if (query)
        source = host->format("%s?%.12s", source, digest_text(host, query));
    *out = (remote_spec){text, source, .file = names_base(path)};
    return NULL;
}

static const char *parse_remote(const bfw_host *host, const char *text, remote_spec *out)
{
    return is_hub(text) ? parse_hub(host, text, out) : parse_url(host, text, out);
}

const char *model_check_spec(const bfw_host *host, const char *spec)
{
    remote_spec unused;
    if (!*spec)
        return "the model's name is empty";
    return is_hub(spec) || is_url(host, spec) ? parse_remote(host, spec, &unused) : NULL;
}

static const char *explain_missing(const bfw_host *host, const char *spec, const char *path,
                                   int error, size_t index, size_t count)
{
    if (count > 1)
        return host->format("%s: shard %zu of %zu is missing (%s); put all shards in one directory",
                            path, index + 1, count, strerror(error));
    if (error == EISDIR || error == ESPIPE)
        return host->format("%s: not a regular file; give the path of a GGUF file", path);
    if (error != ENOENT)
        return host->format("%s: %s", path, strerror(error));
    if (host->match("\\A\\w[\\w.-]*/[\\w.-]+:[\\w.-]+\\z", spec))
        return host->format("%s: no such file; for a model on the hub write hf:%s", spec, spec);
    return host->format("%s: no such file; give a path, a URL or hf:OWNER/REPO:QUANT", path);
}

static int32_t resolve_local(const bfw_host *host, const char *spec, const char *models_dir,
                             model_files *out)
{
    const char *path = disk_absolute(host, spec);
    if (models_dir && spec[0] != '/' && spec[0] != '.') {
        const char *kept = host->format("%s/%s", model_directory(host, models_dir), spec);
        path = disk_stat(host, kept).exists ? kept : path;
    }
    const bfw_value *paths = names_of_shards(host, path);
    out->count = host->count(paths);
    out->files = host->alloc(out->count * sizeof *out->files);
    for (size_t i = 0; i < out->count; i++) {
        const char *shard = host->text(host->at(paths, i));
        disk_file disk = disk_stat(host, shard);
        if (!disk.exists)
            return host->stop(host, BFW_FAILED,
                              explain_missing(host, spec, shard, disk.error, i, out->count));
        out->files[i] = (model_file){shard, disk.bytes, true, disk.stamp};
    }
    return BFW_OK;
}

static int32_t resolve_remote(const bfw_host *host, const char *text, const char *models_dir,
                              model_files *out)
{
    remote_spec spec;
    remote_listing listing;
    const char *fault = parse_remote(host, text, &spec);
    if (fault)
        return host->stop(host, BFW_FAILED, fault);
    int32_t status = remote_list(host, &spec, &listing);
    if (status == BFW_OK)
        return places_locate(host, &spec, models_dir, &listing, out);
    if (status == BFW_CANCELLED)
        return status;
    /* A quant that the hub finds ambiguous stays so, whichever of the files is cached. */
    if (!listing.answered && places_search(host, &spec, models_dir, out))
        return BFW_OK;
    if (status == BFW_FAILED)
        return host->stop(host, status, host->format("%s: %s", text, listing.error));
    out->name = spec.file ? names_base(spec.file) : text;
    out->unknown = host->format("%s is not cached, and %s", text, listing.error);
    return status;
}

static void sum_up(const bfw_host *host, const char *spec, model_files *model)
{
    struct sha256_ctx versions;
    sha256_init(&versions);
    model->path = model->files[0].path;
    model->name = names_base(model->path);
    model->present = true;
    for (const model_file *file = model->files; file < model->files + model->count; file++) {
        sha256_update(&versions, strlen(file->version) + 1, (const uint8_t *)file->version);
        model->bytes += file->bytes;
        model->present &= file->present;
        model->download_bytes += download_bytes_left(host, file);
    }
    model->fingerprint = model->count > 1 ? digest_finish(host, &versions) : model->files->version;
    model->download = model->present ? NULL : spec;
}

int32_t model_resolve(const bfw_host *host, const char *spec, const char *models_dir,
                      model_files *out)
{
    *out = (model_files){0};
    int32_t status = is_hub(spec) || is_url(host, spec)
                         ? resolve_remote(host, spec, models_dir, out)
                         : resolve_local(host, spec, models_dir, out);
    if (status == BFW_OK)
        sum_up(host, spec, out);
    return status;
}
