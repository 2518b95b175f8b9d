/* Shorthands for the host's values. Everything returned lives until the hook ends. */
#ifndef HTML_VALUE_H
#define HTML_VALUE_H

#include "reporting/reporting.h"

/* Set by the report hook, for as long as it runs. */
extern const bfw_host *host;

/* A scalar's text, JSON for a list or map, and "" for nothing. */
const char *value_text(const bfw_value *value);

const char *shown_at(const bfw_value *map, const char *key); /* as value_text */
double number_at(const bfw_value *map, const char *key);     /* NaN if absent */
bool flag_at(const bfw_value *map, const char *key);
bool shown_is(const bfw_value *map, const char *key, const char *text);

/* The item of `list` whose index is map[key], or NULL. */
const bfw_value *value_indexed(const bfw_value *list, const bfw_value *map, const char *key);

/* Adds `item` to the list groups[key], which it creates if need be. */
void value_gather(bfw_value *groups, const char *key, const bfw_value *item);

/* The items of `list` by rising item[key]; equal ones keep their order. */
const bfw_value *value_sorted(const bfw_value *list, const char *key);

/* Both texts with `separator` between them, or the one that is not empty. */
const char *text_join(const char *first, const char *separator, const char *second);

#endif
