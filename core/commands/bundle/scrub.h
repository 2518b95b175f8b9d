/* A copy of a store that can be given to strangers. */
#ifndef BUNDLE_SCRUB_H
#define BUNDLE_SCRUB_H

#include "store/store.h"

/* Leaves out the home directory, the user's name and secrets. Each host becomes a pseudonym, or
 * `label`. With a `name`, only those results are copied. Returns a scratch store. */
store *scrub_copy(store *from, const char *name, const char *label, failure *why);

#endif
