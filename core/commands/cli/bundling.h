/* What goes into a bundle: scrubbed results, their reports and their configurations. */
#ifndef CLI_BUNDLING_H
#define CLI_BUNDLING_H

#include "store/store.h"

/* With a `name`, only those results. */
bool bundling_write(const char *path, store *db, const char *name, const char *label, failure *why);

#endif
