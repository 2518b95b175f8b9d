/* Builds: one directory in the cache for each source state, list of steps and kind of CPU. */
#ifndef SYSTEM_BUILD_H
#define SYSTEM_BUILD_H

#include "base/failure.h"
#include "base/value.h"

/* Where the `build` parameter is or will be built: {source, dir, commit, suffix, ready}, with
 * `root`, `snapshot` and `tools` for build_make(). Changes nothing. */
json_t *build_locate(const json_t *parameter, const json_t *inputs, failure *why);

/* Runs `steps` unless the build is ready, and marks it so. A build that failed is not tried again
 * by this process. Returns a status; a failure sets *command and *log, borrowed, to the step's. */
int build_make(json_t *location, const json_t *steps, const json_t **command, const char **log,
               failure *why);

/* Whether it is one of the compilers' variables. */
bool build_reads_variable(const char *name);

/* Whether an earlier process made it. */
bool build_is_reused(const json_t *location);

/* Whether the path leads into the build at `root`, by that name or by its real one. */
bool build_contains(const char *root, const char *path);

/* One of `paths` outside the build that changed while its steps ran, or NULL. Borrowed. */
const char *build_find_installed(const char *root, const json_t *paths);

#endif
