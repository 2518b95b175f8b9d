#ifndef SEARCH_PASTEABLE_H
#define SEARCH_PASTEABLE_H

#include "run/sitting.h"

/* A case's command with its directory, variables and prefix, unless its runner has put them in. */
json_t *pasteable_command(const sitting *in, case_state *member);

#endif
