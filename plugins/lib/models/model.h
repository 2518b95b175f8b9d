/*
 * Finding and fetching the files behind a `model` parameter.
 *
 *   describe   model_resolve(), then perhaps model_read_shape(); neither changes anything
 *   prepare    model_resolve(), then model_fetch()
 *
 * Everything returned lives in the host's arena. A call that returns BFW_FAILED has given its
 * reason to stop(). The hub is asked once per campaign, whatever the number of cases.
 */
#ifndef LLAMA_MODELS_MODEL_H
#define LLAMA_MODELS_MODEL_H

#include "shape.h"

#include <bfw/plugin.h>
#include <stdbool.h>

/* One file of a model: a split model has several, all in one directory. */
typedef struct model_file {
    const char *path; /* absolute: where it is, or will be once fetched. May be a symbolic link */
    int64_t bytes;
    bool present;
    const char *version; /* the server's hash, or size and modification time */

    /* For model_fetch(). NULL for a local file. */
    const char *url;
    const char *sha256; /* NULL where the server gives none */
    const char *blob;   /* where the bytes go, if `path` is to be a link to them */
} model_file;

typedef struct model_files {
    const char *name; /* the first file's name, for messages */
    const char *path; /* files[0].path: what llama.cpp is given */
    model_file *files;
    size_t count;
    int64_t bytes; /* of all files */
    bool present;  /* all files are on disk */
    /* The same before and after a download, and offline. NULL only with BFW_PENDING. */
    const char *fingerprint;
    const char *download;   /* what model_fetch() would get; NULL if `present` */
    int64_t download_bytes; /* and how much of it is still missing */
    const char *unknown;    /* with BFW_PENDING: why nothing is known, e.g. the hub is down */

    /* For model_fetch(). */
    const char *source;            /* the repository or URL */
    const char *ref_path, *commit; /* the hub cache's record of the branch */
} model_files;

/* NULL if `spec` is well formed, else why not. Looks at the text alone: for `check`. */
const char *model_check_spec(const bfw_host *, const char *spec);

/*
 * `spec` is a path, a URL, "hf:OWNER/REPO[:QUANT]" or "hf:OWNER/REPO/FILE.gguf". `models_dir` may
 * be NULL. Returns
 *   BFW_OK       the files are known, though perhaps not `present`
 *   BFW_PENDING  not cached, and the server cannot be reached; only `name` and `unknown` are set,
 *                and model_fetch() fails with that reason
 *   BFW_FAILED   no such file, shard, repository or quant, or no access
 */
int32_t model_resolve(const bfw_host *, const char *spec, const char *models_dir, model_files *out);

/* Downloads what is missing; does nothing if `present`. BFW_OK, BFW_FAILED or BFW_CANCELLED. */
int32_t model_fetch(const bfw_host *, model_files *);

/*
 * Reads the headers of all files, from the server for those that are not present, once per
 * campaign. Returns BFW_FAILED for a file that is no whole GGUF, and BFW_PENDING, with the reason
 * in `unknown`, where the header cannot be had before the download.
 */
int32_t model_read_shape(const bfw_host *, model_files *, model_shape *out);

/* `models_dir` as an absolute path, or else the shared cache. It may not exist yet. */
const char *model_directory(const bfw_host *, const char *models_dir);

/* Creates `directory` and its parents, and checks that `bytes` more fit there. */
int32_t model_make_room(const bfw_host *, const char *directory, int64_t bytes);

#endif
