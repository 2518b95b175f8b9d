/* Values that are hidden for their names, such as MAX_TOKEN, and may still change a result. */
#ifndef RUN_HIDDEN_H
#define RUN_HIDDEN_H

#include "plan/layers.h"

/* Adds PART_HIDDEN, a salted hash of them, unless there are none but known credentials. */
void hidden_add_part(json_t *parts, const recipe *own, const json_t *variables);

#endif
