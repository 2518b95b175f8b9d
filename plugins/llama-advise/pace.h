/* Fitting the tests into the time that the user has given. */
#ifndef ADVISE_PACE_H
#define ADVISE_PACE_H

#include "survey.h"

/* A short run of each model shows how fast this machine is. */
enum { PILOT_PROMPT = 128, PILOT_GENERATED = 8 };
enum { CONFIRMING_ROUNDS = 4, SERVER_ROUNDS = 7 };

typedef struct pace {
    double prompt_rate, rate, load_s; /* of the slowest model; the rates are tokens a second */
    double pilot_s;
    double search_s, serving_s; /* the shares of the time */

    int64_t search_runs;
    int64_t depth, prompt, generated; /* llama-bench's test; one of the last two is 0 */
    int64_t served_depth, served_prompt, served_output;
} pace;

/* `pilots` are their cases in a report. Without any, the tests get their full size. */
pace pace_of(const survey *in, const bfw_value *pilots);
/* The parameter `quality`, for a search that has to score so many outputs. */
bfw_value *pace_quality(const survey *in, const pace *self, size_t outputs);
/* The same for one output in `left_s`. NULL unless that reads more text than `earlier` did. */
bfw_value *pace_more_quality(const survey *in, const pace *self, const bfw_value *earlier,
                             double left_s);

#endif
