/* The parameter `metrics`: the user's definitions of figures in the output. */
#ifndef PROGRAM_DEFINITIONS_H
#define PROGRAM_DEFINITIONS_H

#include "program/program.h"

/* Checks and declares them. They may not take a name from the table `own`. */
int32_t definitions_declare(const bfw_host *, const bfw_metric *own);
/* A stored run holds its metrics' directions, and release 1.0 knew only s, ms, us and ns as costs.
 * This makes its runs stale where that was wrong, and no others. */
void definitions_fingerprint(const bfw_host *);
/* The key of the group that holds the number: `value`, else the only group, else the only one
 * without a name. NULL if there is none. */
const char *definitions_value_group(const bfw_host *, const char *pattern);
bool definitions_is_named(const char *group);
/* Which way a definition says that its metric is better. BFW_NEUTRAL: it is only assumed higher. */
uint64_t definitions_direction(const bfw_host *, const bfw_value *entry);

#endif
