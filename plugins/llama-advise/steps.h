/* The configurations of advise's steps. Each is returned as a reply that lacks only its `state`. */
#ifndef ADVISE_STEPS_H
#define ADVISE_STEPS_H

#include "pace.h"
#include "space.h"

/* One short run of each model. */
bfw_value *steps_pilot(const space *cases);
bfw_value *steps_search(const space *cases, const pace *sizes, double budget_s);
/* One start of llama-server, with the context of all users. */
bfw_value *steps_proof(const survey *in, const pace *sizes, const choice *one, double left_s);
/* The defaults, and then `one`. `start_s` is what a run of the server takes. */
bfw_value *steps_comparison(const survey *in, const pace *sizes, const choice *one, double start_s,
                            double left_s);
/* The quality of `one` alone, by this parameter `quality`. */
bfw_value *steps_rescoring(const survey *in, const choice *one, const bfw_value *quality,
                           double left_s);

#endif
