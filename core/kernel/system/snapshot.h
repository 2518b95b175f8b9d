/* A state of a source tree: a commit, or the working tree as it stands. */
#ifndef SYSTEM_SNAPSHOT_H
#define SYSTEM_SNAPSHOT_H

#include "base/failure.h"
#include "base/value.h"

/* bfw's own output, which makes no working tree dirty. */
void snapshot_ignore(const char *path);

/*
 * {top, prefix, commit, changed, suffix, submodules}: the repository, the source's place in it, the
 * commit (null outside git), the files that differ from it, and "" or "-dirty.HASH". Taken once for
 * each source and ref, and borrowed.
 */
const json_t *snapshot_take(const char *source, const char *ref, failure *why);
/* The untracked files that were taken for results or notes, and so are in no snapshot; or NULL. */
const json_t *snapshot_left_out(void);
/* Recreates that state as a real clone, with its submodules, in `target`, which must not exist. */
bool snapshot_restore(const json_t *snapshot, const char *target, failure *why);

#endif
