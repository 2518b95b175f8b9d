/* A value is its type as one byte, then: a number's bytes; a text and its NUL; or a count and that
 * many items, each of a map after its key. */
#include "host/packing.h"

enum { DEEPEST = 2048 };

static void add_text(buffer *out, const char *text)
{
    buffer_add(out, text, strlen(text) + 1);
}

void packing_add(buffer *out, const json_t *value)
{
    json_type type = value ? json_typeof(value) : JSON_NULL;
    buffer_add(out, &(char){(char)type}, 1);
    if (type == JSON_STRING)
        add_text(out, json_string_value(value));
    if (type == JSON_INTEGER)
        buffer_add(out, &(json_int_t){json_integer_value(value)}, sizeof(json_int_t));
    if (type == JSON_REAL)
        buffer_add(out, &(double){json_real_value(value)}, sizeof(double));
    if (type != JSON_ARRAY && type != JSON_OBJECT)
        return;
    buffer_add(out, &(size_t){json_array_size(value) + json_object_size(value)}, sizeof(size_t));
    EACH_ITEM (item, value)
        packing_add(out, item);
    EACH_MEMBER (key, member, value) {
        add_text(out, key);
        packing_add(out, member);
    }
}

typedef struct reader {
    const char *at, *end;
} reader;

static bool take(reader *from, void *out, size_t length)
{
    if ((size_t)(from->end - from->at) < length)
        return false;
    memcpy(out, from->at, length);
    from->at += length;
    return true;
}

static const char *take_text(reader *from)
{
    const char *text = from->at, *last = memchr(text, '\0', from->end - text);
    from->at = last ? last + 1 : from->end;
    return last ? text : NULL;
}

static json_t *take_value(reader *from, int depth);

static json_t *take_items(reader *from, bool with_keys, int depth)
{
    size_t count;
    if (depth == DEEPEST || !take(from, &count, sizeof count))
        return NULL;
    AUTO_JSON json_t *all = with_keys ? json_object() : json_array();
    for (; count; count--) {
        const char *key = with_keys ? take_text(from) : NULL;
        json_t *item = take_value(from, depth + 1);
        if (!item)
            return NULL;
        if (with_keys)
            json_object_set_new_nocheck(all, key, item);
        else
            json_array_append_new(all, item);
    }
    return json_incref(all);
}

static json_t *take_value(reader *from, int depth)
{
    char type;
    json_int_t integer;
    double real;
    switch (take(from, &type, 1) ? type : -1) {
    case JSON_OBJECT:
    case JSON_ARRAY:
        return take_items(from, type == JSON_OBJECT, depth);
    case JSON_STRING:
        return json_string(take_text(from));
    case JSON_INTEGER:
        return take(from, &integer, sizeof integer) ? json_integer(integer) : NULL;
    case JSON_REAL:
        return take(from, &real, sizeof real) ? json_real(real) : NULL;
    case JSON_TRUE:
    case JSON_FALSE:
        return json_boolean(type == JSON_TRUE);
    case JSON_NULL:
        return json_null();
    default:
        return NULL;
    }
}

json_t *packing_read(const void *data, size_t length)
{
    reader from = {data, (const char *)data + length};
    AUTO_JSON json_t *value = take_value(&from, 0);
    return from.at == from.end ? json_incref(value) : NULL;
}
