/* What a case's hooks are given: its parameters with their places filled in, and its context. */
#ifndef RUN_CONTEXT_H
#define RUN_CONTEXT_H

#include "run/sitting.h"

/* Once. False if the source of its build cannot be found. */
bool context_make(const sitting *in, case_state *state, failure *why);
/* After `build` has changed. */
void context_show_build(case_state *state);
/* The case that its hooks get as context.baseline, perhaps itself; NULL if they ask for none. */
case_state *context_baseline(const sitting *in, const case_state *state);
void context_show_baseline(const sitting *in, case_state *state);
/* Gives its hooks the details of the take that they continue, as context.kept. False if it has
 * no good run. */
bool context_show_take(const sitting *in, player who);

/* The group's ${work}. */
char *context_work_directory(const sitting *in, size_t group);

#endif
