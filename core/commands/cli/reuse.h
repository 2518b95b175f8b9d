/* Reuse is never silent. */
#ifndef CLI_REUSE_H
#define CLI_REUSE_H

#include "run/sitting.h"

/* Sentences on the runs that this sitting took from earlier ones, and on what it could not check.
 */
json_t *reuse_notes(const sitting *in);

#endif
