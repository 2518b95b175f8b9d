#include "base/value.h"

#include <math.h>

static void *allocate(size_t size)
{
    return memory_checked(malloc(size));
}

void value_init(void)
{
    json_set_alloc_funcs(allocate, free);
}

json_t *value_text(const char *text)
{
    if (!text)
        return json_null();
    json_t *value = json_string(text);
    if (value)
        return value;
    AUTO_FREE char *valid = text_valid(text, strlen(text));
    return memory_checked(json_string(valid));
}

json_t *value_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = text_vformat(format, arguments);
    va_end(arguments);
    return value_text(text);
}

json_t *value_number(double number)
{
    return isfinite(number) ? json_real(number) : json_null();
}

json_t *value_words(const char *const *words)
{
    json_t *list = json_array();
    for (; words && *words; words++)
        value_push(list, value_text(*words));
    return list;
}

json_t *value_share(const json_t *value)
{
    return value ? json_incref((json_t *)value) : json_null();
}

json_t *value_share_map(const json_t *map)
{
    return json_is_object(map) ? value_share(map) : json_object();
}

json_t *value_copy_map(const json_t *map)
{
    return json_is_object(map) ? json_copy((json_t *)map) : json_object();
}

json_t *value_as_list(const json_t *value)
{
    return json_is_array(value) ? value_share(value) : json_pack("[o]", value_share(value));
}

void value_set(json_t *map, const char *key, json_t *value)
{
    size_t length = strlen(key);
    AUTO_FREE char *valid =
        text_valid_length(key, length) < length ? text_valid(key, length) : NULL;
    json_object_set_new_nocheck(map, text_or(valid, key), value ? value : json_null());
}

void value_set_text(json_t *map, const char *key, const char *text)
{
    value_set(map, key, value_text(text));
}

void value_push(json_t *list, json_t *value)
{
    json_array_append_new(list, value ? value : json_null());
}

void value_push_once(json_t *list, json_t *value)
{
    EACH_ITEM (item, list)
        if (json_equal(item, value)) {
            json_decref(value);
            return;
        }
    value_push(list, value);
}

static json_t *container_at(json_t *map, const char *key, json_type type)
{
    json_t *member = json_object_get(map, key);
    if (member && json_typeof(member) == type)
        return member;
    value_set(map, key, type == JSON_OBJECT ? json_object() : json_array());
    return json_object_get(map, key);
}

json_t *value_map_at(json_t *map, const char *key)
{
    return container_at(map, key, JSON_OBJECT);
}

json_t *value_list_at(json_t *map, const char *key)
{
    return container_at(map, key, JSON_ARRAY);
}

json_t *value_get(const json_t *map, const char *key)
{
    json_t *value = key ? json_object_get(map, key) : NULL;
    return json_is_null(value) ? NULL : value;
}

const char *value_get_text(const json_t *map, const char *key)
{
    return json_string_value(value_get(map, key));
}

int64_t value_get_integer(const json_t *map, const char *key)
{
    return json_integer_value(value_get(map, key));
}

double value_get_number(const json_t *map, const char *key, double fallback)
{
    const json_t *value = value_get(map, key);
    return json_is_number(value) ? json_number_value(value) : fallback;
}

bool value_get_flag(const json_t *map, const char *key)
{
    const json_t *value = value_get(map, key);
    return json_is_true(value);
}

const char *value_text_at(const json_t *list, size_t index)
{
    return json_string_value(json_array_get(list, index));
}

bool value_has_text(const json_t *list, const char *text)
{
    EACH_ITEM (item, list)
        if (text && text_equal(json_string_value(item), text))
            return true;
    return false;
}

json_t *value_keys(const json_t *map)
{
    json_t *keys = json_array();
    EACH_MEMBER (key, member, map)
        value_push(keys, value_text(key));
    return keys;
}

bool value_equal(const json_t *a, const json_t *b)
{
    return a == b || json_equal(a, b);
}

void value_note_differences(json_t *names, const json_t *a, const json_t *b)
{
    size_t shared = 0;
    /* Rows of one kind list their keys in the same order, which spares looking each up. */
    void *next = json_object_iter((json_t *)b);
    EACH_MEMBER (name, value, a == b ? NULL : a) {
        bool in_step = text_equal(json_object_iter_key(next), name);
        const json_t *other = in_step ? json_object_iter_value(next) : json_object_get(b, name);
        next = in_step ? json_object_iter_next((json_t *)b, next) : next;
        shared += other != NULL;
        if (!json_equal(value, other))
            value_set(names, name, json_true());
    }
    EACH_MEMBER (name, value, a == b || shared == json_object_size(b) ? NULL : b)
        if (!json_object_get(a, name))
            value_set(names, name, json_true());
}

const char **value_to_words(const json_t *list)
{
    const char **words = NEW(const char *, json_array_size(list) + 1);
    EACH_ITEM (word, list)
        words[word_index] = text_or(json_string_value(word), "");
    return words;
}

json_t *value_parse(const char *text)
{
    return text ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
}

json_t *value_rewrite(const json_t *value, char *(*change)(const char *, void *), void *user)
{
    if (json_is_string(value)) {
        AUTO_FREE char *changed = change(json_string_value(value), user);
        return text_equal(changed, json_string_value(value)) ? value_share(value)
                                                             : value_text(changed);
    }
    if (!json_is_array(value) && !json_is_object(value))
        return value_share(value);
    json_t *copy = json_is_array(value) ? json_array() : json_object();
    EACH_ITEM (item, value)
        value_push(copy, value_rewrite(item, change, user));
    EACH_MEMBER (key, member, value)
        value_set(copy, key, value_rewrite(member, change, user));
    return copy;
}

void value_replace(json_t **target, json_t *value)
{
    json_decref(*target);
    *target = value;
}
