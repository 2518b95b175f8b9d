/* Reads a model's headers, from disk or from the server, and remembers what they say. */
#include "disk.h"
#include "download.h"
#include "http.h"
#include "measure.h"
#include "names.h"

#include <errno.h>
#include <fcntl.h>
#include <nettle/base64.h>
#include <string.h>
#include <unistd.h>

typedef struct file_reader {
    const bfw_host *host;
    const model_file *file;
    int descriptor;
    char *cursor;
    int32_t status; /* and `error`, of a failed read */
    const char *error;
} file_reader;

static bool fail_locally(file_reader *r, int error)
{
    r->status = BFW_FAILED;
    r->error = strerror(error);
    return false;
}

static bool read_local(void *user, int64_t offset, void *buffer, size_t length)
{
    file_reader *r = user;
    ssize_t got = pread(r->descriptor, buffer, length, offset);
    return got == (ssize_t)length || fail_locally(r, got < 0 ? errno : EIO);
}

static const char *collect(void *user, const void *data, size_t length)
{
    file_reader *r = user;
    r->cursor = mempcpy(r->cursor, data, length);
    return NULL;
}

static bool read_remote(void *user, int64_t offset, void *buffer, size_t length)
{
    file_reader *r = user;
    http_request request = {
        .url = r->file->url,
        .what = r->host->format("reading the header of %s", names_base(r->file->path)),
        .offset = offset,
        .length = (int64_t)length,
        .size = r->file->bytes,
        .sink = collect,
        .user = r,
    };
    http_reply reply;
    r->cursor = buffer;
    r->status = http_get(r->host, &request, &reply);
    r->error = reply.error;
    return r->status == BFW_OK;
}

static int32_t add_file(const bfw_host *host, const model_files *model, size_t index,
                        measurement *m, const char **error)
{
    const model_file *file = &model->files[index];
    bool local = file->present || (file->blob && disk_stat(host, file->blob).bytes == file->bytes);
    const char *name = local ? file->path : names_base(file->path), *fault = NULL;
    file_reader reader = {host, file, .descriptor = -1};
    gguf_source source = {file->bytes, !local, local ? read_local : read_remote, &reader};
    gguf_header header = {0};
    if (local)
        reader.descriptor =
            open(file->present ? file->path : download_target(file), O_RDONLY | O_CLOEXEC);
    if (local && reader.descriptor < 0)
        fail_locally(&reader, errno);
    else if (!gguf_read(&source, &header))
        fault = header.error;
    else if (!measure_file(m, &header, index, model->count))
        fault = m->error;

    if (reader.status != BFW_OK)
        *error = host->format("cannot read %s: %s", name, reader.error);
    else if (fault)
        *error = host->format("%s is %s; %s", name, fault,
                              local ? "download or convert it again" : "choose another file");
    gguf_free(&header);
    if (reader.descriptor >= 0)
        close(reader.descriptor);
    return reader.status == BFW_OK && fault ? BFW_FAILED : reader.status;
}

/* A memo never leaves this plugin and this process, so the struct itself will do. */
static const bfw_value *pack(const bfw_host *host, const model_shape *shape)
{
    size_t length =
        offsetof(model_shape, layers) + (size_t)shape->layer_count * sizeof *shape->layers;
    char *text = host->alloc(BASE64_ENCODE_RAW_LENGTH(length) + 1);
    base64_encode_raw(text, length, (const uint8_t *)shape);
    return host->new_text(text);
}

static void unpack(const char *text, model_shape *shape)
{
    struct base64_decode_ctx decoder;
    size_t length = sizeof *shape;
    memset(shape, 0, sizeof *shape);
    base64_decode_init(&decoder);
    base64_decode_update(&decoder, &length, (uint8_t *)shape, strlen(text), text);
}

static int32_t measure_model(const bfw_host *host, const model_files *model, bfw_value *memo)
{
    measurement *m = host->alloc(sizeof *m);
    const char *error = NULL;
    int32_t status = BFW_OK;
    for (size_t i = 0; i < model->count && status == BFW_OK; i++) {
        status = add_file(host, model, i, m, &error);
        if (status == BFW_OK && i % 64 == 63)
            status = host->progress(host, "reading headers", (double)i, (double)model->count, "");
    }
    host->put(memo, "shape", status == BFW_OK ? pack(host, &m->shape) : NULL);
    host->put(memo, "error", host->new_text(error));
    return status;
}

int32_t model_read_shape(const bfw_host *host, model_files *model, model_shape *out)
{
    if (!model->files)
        return BFW_PENDING;
    const char *key = host->format("shape %s %s", model->path, model->fingerprint);
    const bfw_value *memo = host->memo_get(host, key);
    if (!memo) {
        bfw_value *fresh = host->new_map();
        int32_t status = measure_model(host, model, fresh);
        if (status == BFW_PENDING)
            model->unknown = host->text(host->get(fresh, "error"));
        if (status != BFW_OK && status != BFW_FAILED)
            return status;
        host->memo_put(host, key, memo = fresh);
    }
    if (host->get(memo, "error"))
        return host->stop(host, BFW_FAILED, host->text(host->get(memo, "error")));
    unpack(host->text(host->get(memo, "shape")), out);
    return BFW_OK;
}
