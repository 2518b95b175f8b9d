/* What advise says in the end. Each `answer_` that returns a status is the hook's last reply.
 * `state` is that of the steps, with the search's case as its `pick`. */
#ifndef ADVISE_ANSWER_H
#define ADVISE_ANSWER_H

#include "choice.h"
#include "pace.h"

/* `one` has served in the newest proof, and may have met the defaults since. */
int32_t answer_served(const survey *in, const pace *sizes, const bfw_value *state,
                      const choice *one);
/* There is no llama-server to start it on. */
int32_t answer_unproved(const survey *in, const pace *sizes, const bfw_value *state);
/* The search found nothing. */
int32_t answer_without_winner(const survey *in, const bfw_value *state);
int32_t answer_without_result(const survey *in, const bfw_value *state, const char *why);
/* The search's case that has the output of the line to be advised, or NULL. */
const bfw_value *answer_scored_case(const survey *in, const bfw_value *state, const choice *one);

#endif
