#include "download.h"

#include "digest.h"
#include "disk.h"
#include "http.h"
#include "names.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

/* Syncing as it goes keeps the last sync short enough not to be taken for a hang. */
enum { SYNC_BYTES = 256 << 20, READ_BYTES = 1 << 20 };
enum { FIRST_PIECE_BYTES = 1 << 20, LARGEST_PIECE_BYTES = 1 << 30 };

typedef struct download {
    const bfw_host *host;
    const model_file *file;
    const char *partial;
    int descriptor;
    int64_t length; /* of the partial file, all of which is in `hash` */
    struct sha256_ctx hash;
    const char *error;
    bool spoilt; /* the partial file is of no use, or takes the last room on the disk */
} download;

const char *download_target(const model_file *file)
{
    return file->blob ? file->blob : file->path;
}

/* Named after the version, so that a newer upload never continues an older one. */
static const char *partial_path(const bfw_host *host, const model_file *file)
{
    return host->format("%s.%.8s.part", download_target(file), digest_text(host, file->version));
}

int64_t download_bytes_left(const bfw_host *host, const model_file *file)
{
    if (file->present || (file->blob && disk_stat(host, file->blob).bytes == file->bytes))
        return 0;
    int64_t done = disk_stat(host, partial_path(host, file)).bytes;
    return done <= file->bytes ? file->bytes - done : file->bytes;
}

static int32_t fail_on_disk(download *d, int error)
{
    d->spoilt = true;
    d->error = d->host->format("cannot write to %s: %s; free some space, or set models_dir to "
                               "another disk",
                               disk_parent(d->host, d->partial), strerror(error));
    return BFW_FAILED;
}

static const char *append(void *user, const void *data, size_t length)
{
    download *d = user;
    int64_t before = d->length;
    if ((int64_t)length > d->file->bytes - d->length) {
        d->spoilt = true;
        return "the server sends more bytes than it listed; try again later";
    }
    sha256_update(&d->hash, length, data);
    for (const char *at = data, *end = at + length; at < end;) {
        ssize_t written = pwrite(d->descriptor, at, (size_t)(end - at), d->length);
        if (written < 0)
            return fail_on_disk(d, errno), d->error;
        at += written;
        d->length += written;
    }
    if (before / SYNC_BYTES != d->length / SYNC_BYTES && fdatasync(d->descriptor) != 0)
        return fail_on_disk(d, errno), d->error;
    return NULL;
}

static int32_t start_afresh(download *d)
{
    d->length = 0;
    sha256_init(&d->hash);
    return ftruncate(d->descriptor, 0) == 0 ? BFW_OK : fail_on_disk(d, errno);
}

static int32_t take_up_partial(download *d)
{
    const bfw_host *host = d->host;
    int64_t size = disk_stat(host, d->partial).bytes;
    const char *what = host->format("resuming %s", names_base(d->file->path));
    uint8_t *buffer = host->alloc(READ_BYTES);
    sha256_init(&d->hash);
    while (d->length < size) {
        ssize_t got = pread(d->descriptor, buffer, READ_BYTES, d->length);
        if (got <= 0 || size > d->file->bytes)
            return start_afresh(d);
        sha256_update(&d->hash, (size_t)got, buffer);
        d->length += got;
        if (host->progress(host, what, (double)d->length, (double)size, "B") == BFW_CANCELLED)
            return BFW_CANCELLED;
    }
    return BFW_OK;
}

/* With a `length` of 0, all that is left. */
static int32_t get_piece(download *d, int64_t length, http_reply *reply)
{
    const model_file *file = d->file;
    int64_t left = file->bytes - d->length;
    http_request request = {
        .url = file->url,
        .what = d->host->format("downloading %s", names_base(file->path)),
        .offset = d->length,
        .length = length < left ? length : left,
        .size = file->bytes,
        .patient = true,
        .sink = append,
        .user = d,
    };
    return left > 0 ? http_get(d->host, &request, reply) : BFW_OK;
}

/* The hub answers 400 to a request for all of a very large file, but serves it in pieces. */
static int32_t get_rest(download *d)
{
    http_reply reply = {0};
    int32_t status = get_piece(d, 0, &reply);
    if (status == BFW_FAILED && reply.status == 400) {
        int64_t length = FIRST_PIECE_BYTES;
        while ((status = get_piece(d, length, &reply)) == BFW_OK && d->length < d->file->bytes)
            if (length < LARGEST_PIECE_BYTES)
                length *= 2;
    }
    d->error = reply.error;
    return status == BFW_PENDING ? BFW_FAILED : status;
}

static int32_t complete(download *d)
{
    bool resumed = d->length > 0;
    int32_t status = get_rest(d);
    if (status != BFW_OK)
        return status;
    const char *found = digest_finish(d->host, &d->hash), *listed = d->file->sha256;
    if (!listed || strcmp(found, listed) == 0)
        return BFW_OK;
    if (resumed) /* the fault may lie in what an earlier sitting left */
        return start_afresh(d) == BFW_OK ? complete(d) : BFW_FAILED;
    d->spoilt = true;
    d->error = d->host->format("its SHA-256 is %s, but the server lists %s; nothing was kept, so "
                               "try again, and check any proxy or mirror",
                               found, listed);
    return BFW_FAILED;
}

static int32_t put_in_place(download *d, const char *source)
{
    const model_file *file = d->file;
    int error = fsync(d->descriptor) == 0 ? 0 : errno;
    if (!error && !file->blob)
        error = disk_write_receipt(d->host, file->path, d->partial, source, file->version);
    if (!error && rename(d->partial, download_target(file)) != 0)
        error = errno;
    return error ? fail_on_disk(d, error) : BFW_OK;
}

int32_t download_file(const bfw_host *host, const model_file *file, const char *source,
                      const char **error)
{
    download d = {host, file, partial_path(host, file)};
    d.descriptor = open(d.partial, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (d.descriptor < 0) {
        fail_on_disk(&d, errno);
        *error = d.error;
        return BFW_FAILED;
    }
    if (flock(d.descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        close(d.descriptor);
        *error = "a bfw with another BFW_CACHE is downloading it; run again when that has ended";
        return BFW_FAILED;
    }
    int32_t status = take_up_partial(&d);
    if (status == BFW_OK)
        status = complete(&d);
    if (status == BFW_OK)
        status = put_in_place(&d, source);
    if (status != BFW_OK && (d.spoilt || disk_stat(host, d.partial).bytes == 0))
        unlink(d.partial);
    else if (status != BFW_OK)
        host->own(host, "partial download", d.partial, d.length, NULL);
    close(d.descriptor);
    *error = d.error;
    return status;
}
