/* What the user asks for, and what there is to answer it with: models, programs and memory. */
#ifndef ADVISE_SURVEY_H
#define ADVISE_SURVEY_H

#include "llama/setup.h"

typedef struct survey {
    const bfw_host *host;
    int64_t users, context; /* the context is each user's */
    int64_t memory;         /* the most that the model may take; 0 for all that there is */
    bool for_prompts;       /* and not for generation */
    double time_s, max_kld; /* the last is NaN for no limit */

    request asked;
    llama_engine build;
    setup found; /* its models are in order of size, the largest first */
    bool on_gpu;
    bool has_server, has_scorer, has_fitter;
} survey;

/* `models` are as the user named them. Changes nothing. *out must stay where it is. */
int32_t survey_open(const bfw_host *host, const char *const *models, survey *out);

/* Whether llama-bench has this flag. */
bool survey_offers(const survey *self, const char *name);
/* The model of that name, or NULL. */
const weights *survey_model(const survey *self, const char *spec);
/* The server's -c. */
int64_t survey_tokens(const survey *self);

#endif
