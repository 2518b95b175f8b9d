/* Values that must never be stored or shown: those of bfw's own variables with secret names, and
 * any that are added. */
#ifndef BASE_SECRETS_H
#define BASE_SECRETS_H

#include "base/value.h"

#define SECRET_MASK "[secret]"

/* Whether it ends in TOKEN, KEY, SECRET or PASSWORD. */
bool secrets_is_name(const char *name);
/* Whether such a name is that of a login for certain, whose value changes no result. */
bool secrets_is_credential(const char *name);
void secrets_add(const char *value);
/* Adds the value if its name calls for that. */
void secrets_add_named(const char *name, const char *value);
/* Adds the credentials in a command line, as in `env HF_TOKEN=x` or `--api-key x`. */
void secrets_add_from_command(const char *line);
/* NULL stays NULL. */
char *secrets_mask(const char *text);
/* In configuration text: the values given to secret names, however short or escaped. */
char *secrets_mask_assignments(const char *text);
json_t *secrets_mask_value(const json_t *value);
/* A copy of a map of variables in which secret names have lost their values, however short. */
json_t *secrets_mask_variables(const json_t *variables);

#endif
