#include "digest.h"
#include "disk.h"
#include "download.h"
#include "names.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Links are relative, so that the cache can be moved or mounted. Returns 0 or an errno. */
static int link_to_blob(const bfw_host *host, const model_file *file)
{
    const char *repository = disk_parent(host, disk_parent(host, file->blob));
    const char *target = file->blob + strlen(repository) + 1;
    for (const char *at = file->path + strlen(repository) + 1; (at = strchr(at, '/')); at++)
        target = host->format("../%s", target);
    const char *temporary = host->format("%s.%d.tmp", file->path, (int)getpid());
    int error = disk_make_directory(host, disk_parent(host, file->path));
    if (error)
        return error;
    return symlink(target, temporary) == 0 && rename(temporary, file->path) == 0 ? 0 : errno;
}

/* With this, llama.cpp and the Hugging Face tools find the model offline too. */
static int record_branch(const bfw_host *host, const model_files *model)
{
    int error = disk_make_directory(host, disk_parent(host, model->ref_path));
    return error ? error : disk_write_text(host, model->ref_path, model->commit);
}

static int32_t fail_in_cache(const bfw_host *host, const char *path, int error, const char **why)
{
    *why = host->format("cannot create %s: %s; set models_dir to download elsewhere", path,
                        strerror(error));
    return BFW_FAILED;
}

/* Another bfw may have fetched the file while this one waited for the lock. */
static int32_t fetch_file(const bfw_host *host, const model_file *file, const char *source,
                          const char **why)
{
    disk_file disk = disk_inspect(host, download_target(file));
    bool arrived = disk.bytes == file->bytes &&
                   (file->blob || (disk.version && strcmp(disk.version, file->version) == 0));
    if (disk.exists && !arrived && !file->blob &&
        (!disk.source || strcmp(disk.source, source) != 0)) {
        *why = "another file of that name has appeared meanwhile; run again";
        return BFW_FAILED;
    }
    int32_t status = arrived ? BFW_OK : download_file(host, file, source, why);
    int error = status == BFW_OK && file->blob ? link_to_blob(host, file) : 0;
    return error ? fail_in_cache(host, file->path, error, why) : status;
}

static int32_t fetch_files(const bfw_host *host, model_files *model, const char **why)
{
    for (model_file *file = model->files; file < model->files + model->count; file++) {
        int32_t status = file->present ? BFW_OK : fetch_file(host, file, model->source, why);
        if (status == BFW_FAILED)
            *why = host->format("cannot download %s: %s", names_base(file->path), *why);
        if (status != BFW_OK)
            return status;
        file->present = true;
    }
    int error = model->ref_path ? record_branch(host, model) : 0;
    return error ? fail_in_cache(host, model->ref_path, error, why) : BFW_OK;
}

static int32_t lock_and_make_room(const bfw_host *host, const model_files *model)
{
    const char *name = host->format("download-%.16s", digest_text(host, model->path));
    int32_t status = host->lock(host, name);
    if (status != BFW_OK)
        return status;
    const char *directory = disk_parent(host, model->path);
    int64_t bytes = 0;
    for (const model_file *file = model->files; file < model->files + model->count; file++) {
        if (file->blob)
            directory = disk_parent(host, file->blob);
        if (disk_stat(host, download_target(file)).bytes != file->bytes)
            bytes += download_bytes_left(host, file);
    }
    return model_make_room(host, directory, bytes);
}

int32_t model_fetch(const bfw_host *host, model_files *model)
{
    if (model->present)
        return BFW_OK;
    if (!model->files)
        return host->stop(host, BFW_FAILED, model->unknown);
    /* Or each of a model's cases would download it again, to meet the same fault. */
    const char *key = host->format("failed download %s %s", model->path, model->fingerprint);
    const char *why = host->text(host->memo_get(host, key));
    if (why)
        return host->stop(host, BFW_FAILED, why);

    int32_t status = lock_and_make_room(host, model);
    if (status != BFW_OK)
        return status;
    status = fetch_files(host, model, &why);
    if (status == BFW_FAILED) {
        host->memo_put(host, key, host->new_text(why));
        return host->stop(host, status, why);
    }
    if (status == BFW_OK) {
        model->present = true;
        model->download = NULL;
        model->download_bytes = 0;
    }
    return status;
}
