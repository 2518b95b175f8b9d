/* A case on its way from request to command. */
#ifndef LLAMA_SETUP_H
#define LLAMA_SETUP_H

#include "offload.h"
#include "weights.h"

typedef struct setup {
    const llama_engine *build;
    const bfw_value *help; /* from engine_flags(); NULL before the build exists */
    hardware have;
    weights *models, *end; /* `model_count` of them, and then the draft if there is one */
    size_t model_count;
    const weights *draft;

    /* From setup_place(). */
    bfw_value *flags; /* with placement and depths */
    int64_t context;  /* the tokens that it is sized for */
    offload_fit fit;
    const bfw_value *expected; /* from expected_of() */
} setup;

/* Finds out about the build, the hardware and the models. Changes nothing. */
int32_t setup_open(const llama_engine *build, setup *out);

/* Decides the flags; BFW_SKIPPED for what does not fit. `fitted` is from fit_run(), or NULL. */
int32_t setup_place(setup *self, const bfw_value *fitted);

/* Whether every test must have some of the model on a GPU, except those with -ngl 0. */
bool setup_is_for_gpu(const setup *self);

/* The files that the program will read. */
const bfw_value *setup_files(const setup *self);

#endif
