/* The cases of the search, chosen from the models' headers, the build's flags and the devices. */
#ifndef ADVISE_SPACE_H
#define ADVISE_SPACE_H

#include "choice.h"

typedef struct space {
    const survey *in;
    bfw_value *matrix;  /* of a configuration: a list of groups */
    bfw_value *values;  /* {what is varied: its values}, in words for the user */
    bfw_value *too_big; /* a sentence for each model that does not fit in any way */
    bfw_value *fitting; /* the others, by name */
    size_t cases;
    size_t outputs; /* how many of the cases need their own measure of quality */
    bool moves_experts;
} space;

/* Over the models that `usable` names; with NULL, all. No batch is larger than `prompt`. */
space space_of(const survey *in, const bfw_value *usable, int64_t prompt);
/* The llama-bench flags that its axes and variables stand for. */
const char *space_flags(const space *self);
/* "2 models; cache f16, q8_0; flash attention on, off" */
const char *space_summary(const space *self);

#endif
