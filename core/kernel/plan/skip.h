/* The `skip` rules. */
#ifndef PLAN_SKIP_H
#define PLAN_SKIP_H

#include "plan/matrix.h"

bool skip_check_rules(const matrix *grid, failure *why);
/* Sets *reason to that of the first rule that matches these axes, if one does, and
 * *anywhere if one matches that does not depend on the machine. */
bool skip_find_reason(const config *file, const json_t *axes, const json_t *variables,
                      char **reason, bool *anywhere, failure *why);

#endif
