/* One way to serve a model, and how much of it fits on the GPU. */
#ifndef ADVISE_CHOICE_H
#define ADVISE_CHOICE_H

#include "survey.h"

enum { ALL_LAYERS = 999 };

typedef struct choice {
    const weights *model;
    const char *cache; /* the type of keys and values */
    bool flash;
    int64_t ubatch, threads;
    int64_t layers;      /* on the GPU; ALL_LAYERS, or 0 without one */
    int64_t cpu_experts; /* how many layers leave their experts on the CPU */
} choice;

/* Puts as much on the GPU as leaves `spare` bytes of each free, by an estimate for all users'
 * contexts. Returns NULL, or why it does not fit at all. */
const char *choice_place(const survey *in, choice *one, int64_t spare);
/* Moves so many more layers to the CPU. False if there are none left to move. */
bool choice_retreat(choice *one, int64_t layers);
bool choice_is_all_on_gpu(const choice *one);
/* An estimate of what it takes on the GPU, or without one of the RAM. */
int64_t choice_bytes(const survey *in, const choice *one);

/* Its flags for llama-server, without those that change nothing. */
bfw_value *choice_flags(const survey *in, const choice *one);
/* That of a case of the search, in a report. */
choice choice_of_case(const survey *in, const bfw_value *reported);

#endif
