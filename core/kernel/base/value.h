/* JSON values, which serve as the core's maps and lists. Readers take NULL and wrong types. */
#ifndef BASE_VALUE_H
#define BASE_VALUE_H

#include "base/text.h"

#include <jansson.h>

#define AUTO_JSON CLEANUP(json_decrefp)

/* Loops that declare their own variables. */
#define EACH_ITEM(item, list)                                                                      \
    for (json_t * item, *item##_list = (json_t *)(list); item##_list; item##_list = NULL)          \
        for (size_t item##_index = 0; ((item) = json_array_get(item##_list, item##_index));        \
             item##_index++)
#define EACH_MEMBER(key, member, map)                                                              \
    for (json_t * member, *member##_map = (json_t *)(map); member##_map; member##_map = NULL)      \
        for (const char *key = json_object_iter_key(json_object_iter(member##_map));               \
             (key) && ((member) = json_object_iter_value(json_object_key_to_iter(key)));           \
             (key) = json_object_iter_key(                                                         \
                 json_object_iter_next(member##_map, json_object_key_to_iter(key))))

/* Makes running out of memory end the process. jansson would leave the value out, and go on. */
void value_init(void);

/* Constructors never fail: NULL and non-finite numbers become null, invalid UTF-8 U+FFFD. */
json_t *value_text(const char *text);
json_t *value_format(const char *format, ...) PRINTF_LIKE(1);
json_t *value_number(double number);
json_t *value_words(const char *const *words);
/* Another reference to `value`; null for NULL. */
json_t *value_share(const json_t *value);
/* Another reference to a map; empty for anything else. */
json_t *value_share_map(const json_t *map);
/* A shallow copy of a map; empty for anything else. */
json_t *value_copy_map(const json_t *map);

/* Another reference to a list; anything else as a list of one. */
json_t *value_as_list(const json_t *value);

/* value_set and value_push take over the reference. */
void value_set(json_t *map, const char *key, json_t *value);
void value_set_text(json_t *map, const char *key, const char *text);
void value_push(json_t *list, json_t *value);
/* Pushes unless an equal value is there: for short lists. */
void value_push_once(json_t *list, json_t *value);
/* The member `key`, made an empty map or list first if it is absent. */
json_t *value_map_at(json_t *map, const char *key);
json_t *value_list_at(json_t *map, const char *key);

/* Drops the reference in *target, and takes over `value`. */
void value_replace(json_t **target, json_t *value);

/* NULL for null too. */
json_t *value_get(const json_t *map, const char *key);
const char *value_get_text(const json_t *map, const char *key);
int64_t value_get_integer(const json_t *map, const char *key);
double value_get_number(const json_t *map, const char *key, double fallback);
bool value_get_flag(const json_t *map, const char *key);
const char *value_text_at(const json_t *list, size_t index);
bool value_has_text(const json_t *list, const char *text);
json_t *value_keys(const json_t *map);
/* Unlike json_equal(), it finds two NULLs equal. */
bool value_equal(const json_t *a, const json_t *b);
/* Sets each key of `names` under which the two maps differ, or which only one has. */
void value_note_differences(json_t *names, const json_t *a, const json_t *b);

/* A scalar as it would be typed; a list or map as JSON. */
char *value_show(const json_t *value);
void value_show_in(buffer *out, const json_t *value);
/* "a=1 b=2" */
char *value_show_pairs(const json_t *map);
/* A NULL-terminated array that borrows the list's strings. */
const char **value_to_words(const json_t *list);

enum { VALUE_COMPACT = 0, VALUE_PRETTY = 1, VALUE_SORTED = 2 };
/* Numbers are written in the shortest form that reads back the same, whatever jansson's version,
 * so the text can be hashed. */
char *value_dump(const json_t *value, unsigned style);
json_t *value_parse(const char *text);

/* A deep copy in which `change` has rewritten every string (not the keys). */
json_t *value_rewrite(const json_t *value, char *(*change)(const char *, void *), void *user);

#endif
