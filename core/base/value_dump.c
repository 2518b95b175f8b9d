/* JSON text. jansson's own differs between versions and prints 0.1 as 0.10000000000000001. */
#include "base/value.h"

#include <stdio.h>

static void dump_string(buffer *out, const char *text)
{
    buffer_add(out, "\"", 1);
    while (*text) {
        size_t plain = 0;
        while ((unsigned char)text[plain] >= ' ' && text[plain] != '"' && text[plain] != '\\')
            plain++;
        buffer_add(out, text, plain);
        text += plain;
        if (!*text)
            break;
        if (*text == '\n')
            buffer_text(out, "\\n");
        else if (*text == '"' || *text == '\\')
            buffer_add(out, (char[]){'\\', *text}, 2);
        else
            buffer_format(out, "\\u%04x", *text);
        text++;
    }
    buffer_add(out, "\"", 1);
}

static void dump_number(buffer *out, const json_t *value)
{
    char text[32];
    if (json_is_integer(value)) {
        buffer_add(out, text, snprintf(text, sizeof text, "%lld", json_integer_value(value)));
        return;
    }
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, json_real_value(value));
        if (strtod(text, NULL) == json_real_value(value))
            break;
    }
    buffer_text(out, text);
    if (!strpbrk(text, ".e"))
        buffer_text(out, ".0");
}

static void break_line(buffer *out, unsigned style, int depth)
{
    if (!(style & VALUE_PRETTY))
        return;
    buffer_add(out, "\n", 1);
    for (int level = 0; level < depth; level++)
        buffer_add(out, "  ", 2);
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void dump(buffer *out, const json_t *value, unsigned style, int depth);

static void dump_map(buffer *out, const json_t *map, unsigned style, int depth)
{
    size_t count = 0;
    AUTO_FREE const char **keys = NEW(const char *, json_object_size(map));
    EACH_MEMBER (key, member, map)
        keys[count++] = key;
    if (style & VALUE_SORTED)
        qsort(keys, count, sizeof *keys, compare_keys);
    buffer_add(out, "{", 1);
    for (size_t i = 0; i < count; i++) {
        buffer_add(out, ",", i > 0);
        break_line(out, style, depth + 1);
        dump_string(out, keys[i]);
        buffer_text(out, style & VALUE_PRETTY ? ": " : ":");
        dump(out, json_object_iter_value(json_object_key_to_iter(keys[i])), style, depth + 1);
    }
    if (count)
        break_line(out, style, depth);
    buffer_add(out, "}", 1);
}

static void dump_list(buffer *out, const json_t *list, unsigned style, int depth)
{
    buffer_add(out, "[", 1);
    EACH_ITEM (item, list) {
        buffer_add(out, ",", item_index > 0);
        break_line(out, style, depth + 1);
        dump(out, item, style, depth + 1);
    }
    if (json_array_size(list))
        break_line(out, style, depth);
    buffer_add(out, "]", 1);
}

static void dump(buffer *out, const json_t *value, unsigned style, int depth)
{
    if (json_is_object(value))
        dump_map(out, value, style, depth);
    else if (json_is_array(value))
        dump_list(out, value, style, depth);
    else if (json_is_string(value))
        dump_string(out, json_string_value(value));
    else if (json_is_number(value))
        dump_number(out, value);
    else
        buffer_text(out, json_is_true(value) ? "true" : json_is_false(value) ? "false" : "null");
}

char *value_dump(const json_t *value, unsigned style)
{
    buffer out = {0};
    dump(&out, value, style, 0);
    return buffer_take(&out);
}
