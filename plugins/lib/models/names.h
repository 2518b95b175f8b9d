/* What the names of model files say: shards and quants. */
#ifndef LLAMA_MODELS_NAMES_H
#define LLAMA_MODELS_NAMES_H

#include <bfw/plugin.h>
#include <stdbool.h>

enum { MODEL_MAX_SHARDS = 4096 };

/* All files of the model that `name` is one of, in order, as a list. A path or URL will do. */
const bfw_value *names_of_shards(const bfw_host *, const char *name);

const char *names_base(const char *path);

typedef struct name_choice {
    const char *name;  /* a model's first file; NULL if there is no single match */
    bool exact;        /* no other file, listed or not, could match better */
    const char *error; /* without a name: the fault and the choices */
} name_choice;

/* Picks from a list of file names the model with `quant`, which may be NULL. */
name_choice names_choose(const bfw_host *, const bfw_value *names, const char *quant);

/* The models among a list of file names, for a message. */
const char *names_list_models(const bfw_host *, const bfw_value *names);

#endif
