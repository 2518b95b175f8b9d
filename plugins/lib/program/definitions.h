/* The parameter `metrics`: the user's definitions of figures in the output. */
#ifndef PROGRAM_DEFINITIONS_H
#define PROGRAM_DEFINITIONS_H

#include "program/program.h"

/* Checks and declares them. They may not take a name from the table `own`. */
int32_t definitions_declare(const bfw_host *, const bfw_metric *own);
/* The key of the group that holds the number: `value`, else the only group, else the only one
 * without a name. NULL if there is none. */
const char *definitions_value_group(const bfw_host *, const char *pattern);
bool definitions_is_named(const char *group);
/* Which way a definition says that its metric is better. BFW_NEUTRAL: it is only assumed higher. */
uint64_t definitions_direction(const bfw_host *, const bfw_value *entry);

#endif
