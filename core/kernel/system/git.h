/* Questions to git. Nothing here changes the repository that is asked. */
#ifndef SYSTEM_GIT_H
#define SYSTEM_GIT_H

#include "system/process.h"

/* The output of `git -C directory words...`, or NULL. */
char *git_ask(const char *directory, const char *const *words, failure *why);
/* The same, a line at a time, for long outputs. */
bool git_each_line(const char *directory, const char *const *words, line_handler on_line,
                   void *user, failure *why);
/* A warning if a tag and a branch share the name in `ref` but not their commit; or NULL. Asked once
 * for each name, and borrowed. */
const char *git_ambiguity(const char *directory, const char *ref);
/* The full hash of a branch, tag or abbreviation, or NULL. */
char *git_resolve(const char *directory, const char *ref, failure *why);
/* [{hash, subject}]: `good`, then the first-parent commits after it up to `bad`. */
json_t *git_range(const char *directory, const char *good, const char *bad, failure *why);

#endif
