/* Which of the lines that llama-server has run is the advice. An index is one of report.cases. */
#ifndef ADVISE_RULING_H
#define ADVISE_RULING_H

#include "survey.h"

typedef struct ruling {
    const bfw_value *winner; /* its index; NULL if none can be recommended */
    bool for_defaults;
    const char *sentence; /* about the gain, or why there is no winner */
} ruling;

/* After a proof, and perhaps a comparison. `pick` is the index of the search's case. */
ruling ruling_of(const survey *in, const bfw_value *pick);

/* The peak of the memory that --memory limits; NaN where no probe could tell. */
double ruling_memory(const survey *in, const bfw_value *index);
/* Why that is too much, or NULL. */
const char *ruling_excess_memory(const survey *in, const bfw_value *index);

#endif
