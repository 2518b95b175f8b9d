/* Values that are hidden for their names, such as MAX_TOKEN, and may still change a result. */
#ifndef RUN_HIDDEN_H
#define RUN_HIDDEN_H

#include "run/case_state.h"

/* Adds PART_HIDDEN, a salted hash of them, unless there are none but known credentials. */
void hidden_add_part(json_t *parts, const case_state *state);

#endif
