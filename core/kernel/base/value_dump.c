/* Values as text. jansson's JSON differs between versions and prints 0.1 as 0.10000000000000001. */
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

/* printf() would take most of the time of a dump. */
static void dump_integer(buffer *out, json_int_t number)
{
    char text[24], *const end = text + sizeof text, *at = end;
    for (uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number; rest || at == end;
         rest /= 10)
        *--at = (char)('0' + rest % 10);
    if (number < 0)
        *--at = '-';
    buffer_add(out, at, end - at);
}

static void dump_real(buffer *out, const json_t *value)
{
    char text[32];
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
    else if (json_is_integer(value))
        dump_integer(out, json_integer_value(value));
    else if (json_is_real(value))
        dump_real(out, value);
    else
        buffer_text(out, json_is_true(value) ? "true" : json_is_false(value) ? "false" : "null");
}

char *value_dump(const json_t *value, unsigned style)
{
    buffer out = {0};
    dump(&out, value, style, 0);
    return buffer_take(&out);
}

void value_show_in(buffer *out, const json_t *value)
{
    if (json_is_string(value))
        buffer_text(out, json_string_value(value));
    else if (value && !json_is_null(value))
        dump(out, value, VALUE_COMPACT, 0);
    if (json_is_real(value) && memcmp(out->data + out->length - 2, ".0", 2) == 0)
        buffer_cut(out, out->length - 2);
}

char *value_show(const json_t *value)
{
    buffer out = {0};
    value_show_in(&out, value);
    return buffer_take(&out);
}

char *value_show_pairs(const json_t *map)
{
    buffer out = {0};
    EACH_MEMBER (key, member, map) {
        buffer_separate(&out, " ");
        buffer_text(&out, key);
        buffer_text(&out, "=");
        value_show_in(&out, member);
    }
    return buffer_take(&out);
}
