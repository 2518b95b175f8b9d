/* The model that a case measures: the one that it names, or what `quantize` makes of that. */
#ifndef LLAMA_WEIGHTS_H
#define LLAMA_WEIGHTS_H

#include "engine.h"
#include "models/model.h"

typedef struct weights {
    const char *spec;
    const char *quantize; /* the type to convert it to, or NULL */
    model_files source;
    const char *path;        /* what llama.cpp is given; NULL while the source is unknown */
    const char *fingerprint; /* NULL then too */
    bool present;            /* `path` is whole on disk */
    model_shape *shape;      /* NULL while unknown; an estimate before the conversion */
} weights;

/* Changes nothing. BFW_OK also where little is known yet: then source.unknown says why. */
int32_t weights_find(const llama_engine *build, const char *spec, const char *quantize,
                     weights *out);

/* Downloads and converts what is missing, and finds the weights anew. */
int32_t weights_fetch(const llama_engine *build, weights *model);

/* Appends the files behind `path`. */
void weights_list_files(const bfw_host *host, const weights *model, bfw_value *files);

#endif
