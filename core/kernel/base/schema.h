/* Checking settings against a table. A schema maps each name to {type, flags, default, help}. */
#ifndef BASE_SCHEMA_H
#define BASE_SCHEMA_H

#include "base/failure.h"
#include "base/value.h"

#include <bfw/plugin.h>

/* "2%", which becomes 0.02. */
enum { SCHEMA_PERCENT = 1 << 16 };

/* `stride` is the size of a bfw_param where the table was compiled. */
json_t *schema_from_table(const bfw_param *table, size_t stride, failure *why);
/* "a command or a list" */
char *schema_describe_type(uint32_t mask);
/* `value` in the form that the entry's type promises, or NULL. */
json_t *schema_convert(const json_t *entry, const json_t *value, failure *why);
/* Converts every member and fills in defaults. A failure names the member in *culprit. */
json_t *schema_apply(const json_t *schema, const json_t *map, const char *kind,
                     const char **culprit, failure *why);

#endif
