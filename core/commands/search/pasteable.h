#ifndef SCHEDULE_PASTEABLE_H
#define SCHEDULE_PASTEABLE_H

#include "run/sitting.h"

/* A case's command with its directory, variables and prefix, unless its runner has put them in. */
json_t *pasteable_command(const sitting *in, const subject *member);

#endif
