/* Downloads one file: into a partial file beside it, which is checked and then renamed. */
#ifndef LLAMA_MODELS_DOWNLOAD_H
#define LLAMA_MODELS_DOWNLOAD_H

#include "model.h"

/* Where the file's bytes belong: its blob, or else its path. */
const char *download_target(const model_file *);

/* What is neither there nor in a partial file. */
int64_t download_bytes_left(const bfw_host *, const model_file *);

/* Leaves the file at its target, or gives the reason in *error. A partial file is kept where it can
 * be resumed. The caller holds the target's lock, and has made its directory. */
int32_t download_file(const bfw_host *, const model_file *, const char *source, const char **error);

#endif
