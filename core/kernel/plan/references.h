/*
 * ${name}. Variables are expanded once. Built-in names that stand for a place, a machine or a
 * secret are only marked then, so that a case's key does not depend on them, and filled in later.
 */
#ifndef PLAN_REFERENCES_H
#define PLAN_REFERENCES_H

#include "base/failure.h"
#include "base/value.h"

/* Adds every name that a string in `value` refers to, as a key of `names`. */
void references_collect(const json_t *value, json_t *names);

/* Makes secrets of what is given to secret names in a configuration, through its `vars` too. */
void references_learn_secrets(const json_t *tree);

/* Expands every string in `value`. Variables may refer to each other. */
json_t *references_expand(const json_t *value, const json_t *variables, failure *why);
/* Splits a string into words first, so that no variable's value is ever split. */
json_t *references_expand_command(const json_t *value, const json_t *variables, failure *why);

/* Fills in the marked host.cores and host.cpus. */
json_t *references_fill_host(const json_t *value);
/* Fills in those and the secrets, and whichever other marked names `places` has. */
json_t *references_fill(const json_t *value, const json_t *places);
/* Writes what is still marked as ${name}. */
json_t *references_show(const json_t *value);
bool references_mention(const json_t *value, const char *name_prefix);

#endif
