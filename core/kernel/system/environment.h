/* The variables that an engine gets. */
#ifndef SYSTEM_ENVIRONMENT_H
#define SYSTEM_ENVIRONMENT_H

#include "base/value.h"

/* bfw's own variables whose names match a shell pattern in one of the texts. */
json_t *environment_matching(const json_t *lists);
json_t *environment_all(void);
/* All but those that tie git to one repository. Git sets them for its hooks, and they would turn a
 * command that is meant for a clone against the user's own index and HEAD. */
json_t *environment_for_any_repository(void);
/* What every engine inherits. It says where things are, and does not make results stale. */
json_t *environment_base(void);
/* `changes` maps a name to its text, or to false to unset it. */
void environment_apply(json_t *variables, const json_t *changes);

#endif
