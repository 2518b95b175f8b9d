/* Where a remote model is kept: models_dir, the hub cache, or the flat cache of older llama.cpp. */
#ifndef LLAMA_MODELS_PLACES_H
#define LLAMA_MODELS_PLACES_H

#include "remote.h"

/* Both fill in `files`, `count`, and what model_fetch() needs. */

/* Finds the listed files, or else chooses where they will go. */
int32_t places_locate(const bfw_host *, const remote_spec *, const char *models_dir,
                      const remote_listing *, model_files *out);

/* Without a listing: whether a whole model that can only be the one meant is on disk. */
bool places_search(const bfw_host *, const remote_spec *, const char *models_dir, model_files *out);

#endif
