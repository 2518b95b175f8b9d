/* The host table's values, memory and text. */
#include "host/services.h"

#include <math.h>

static uint32_t type(const bfw_value *value)
{
    static const uint32_t types[] = {
        [JSON_OBJECT] = BFW_MAP,  [JSON_ARRAY] = BFW_LIST, [JSON_STRING] = BFW_STRING,
        [JSON_INTEGER] = BFW_INT, [JSON_REAL] = BFW_REAL,  [JSON_TRUE] = BFW_BOOL,
        [JSON_FALSE] = BFW_BOOL,  [JSON_NULL] = BFW_NONE,
    };
    return value ? types[json_typeof(from_abi(value))] : BFW_NONE;
}

static const bfw_value *get(const bfw_value *map, const char *key)
{
    return to_abi(value_get(from_abi(map), key));
}

static size_t count(const bfw_value *value)
{
    return json_array_size(from_abi(value)) + json_object_size(from_abi(value));
}

static const bfw_value *at(const bfw_value *list, size_t index)
{
    return to_abi(json_array_get(from_abi(list), index));
}

static const char *next_key(const bfw_value *map, const char *previous)
{
    return json_object_iter_key(
        previous ? json_object_iter_next(from_abi(map), json_object_key_to_iter(previous))
                 : json_object_iter(from_abi(map)));
}

static double number(const bfw_value *value)
{
    const json_t *json = from_abi(value);
    double parsed;
    if (json_is_number(json))
        return json_number_value(json);
    if (json_is_boolean(json))
        return json_is_true(json);
    return text_to_number(json_string_value(json), &parsed) ? parsed : NAN;
}

static int64_t integer(const bfw_value *value)
{
    int64_t parsed;
    if (json_is_integer(from_abi(value)))
        return json_integer_value(from_abi(value));
    if (text_to_integer(json_string_value(from_abi(value)), &parsed))
        return parsed;
    return fabs(number(value)) < 9e18 ? (int64_t)number(value) : 0;
}

static const char *text(const bfw_value *value)
{
    if (type(value) & (BFW_BOOL | BFW_INT | BFW_REAL))
        return arena_keep(value_show(from_abi(value)));
    return json_string_value(from_abi(value));
}

static void *alloc(size_t bytes)
{
    return arena_keep(memory_zeroed(1, bytes));
}

static const char *const *words(const bfw_value *list)
{
    const char **argv = alloc((count(list) + 1) * sizeof *argv);
    EACH_ITEM (word, from_abi(list))
        argv[word_index] = text_or(text(to_abi(word)), "");
    return argv;
}

static const char *to_json(const bfw_value *value, uint32_t flags)
{
    return arena_keep(
        value_dump(from_abi(value), flags & BFW_JSON_PRETTY ? VALUE_PRETTY : VALUE_COMPACT));
}

static bfw_value *new_map(void)
{
    return arena_keep_value(json_object());
}

static bfw_value *new_list(void)
{
    return arena_keep_value(json_array());
}

static const bfw_value *new_bool(int32_t truth)
{
    return to_abi(json_boolean(truth));
}

static const bfw_value *new_integer(int64_t whole)
{
    return arena_keep_value(json_integer(whole));
}

static const bfw_value *new_number(double real)
{
    return arena_keep_value(value_number(real));
}

static const bfw_value *new_text(const char *content)
{
    return arena_keep_value(value_text(content));
}

static void put(bfw_value *map, const char *key, const bfw_value *value)
{
    if (key)
        value_set(from_abi(map), key, value_share(from_abi(value)));
}

static void push(bfw_value *list, const bfw_value *value)
{
    value_push(from_abi(list), value_share(from_abi(value)));
}

static const bfw_value *parse_json(const char *json)
{
    size_t length = json ? strlen(json) : 0;
    AUTO_FREE char *mended =
        text_valid_length(json, length) < length ? text_valid(json, length) : NULL;
    return arena_keep_value(value_parse(text_or(mended, json)));
}

PRINTF_LIKE(1) static const char *format(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    char *formatted = text_vformat(pattern, arguments);
    va_end(arguments);
    return arena_keep(formatted);
}

static double step(const char *printed)
{
    if (!printed)
        return 0;
    const char *point = strchr(printed, '.'), *exponent = strpbrk(printed, "eE");
    double decimals = point ? (double)strspn(point + 1, "0123456789") : 0;
    return pow(10, (exponent ? strtod(exponent + 1, NULL) : 0) - decimals);
}

void services_add_values(bfw_host *host)
{
    host->type = type;
    host->get = get;
    host->count = count;
    host->at = at;
    host->next_key = next_key;
    host->integer = integer;
    host->number = number;
    host->text = text;
    host->words = words;
    host->to_json = to_json;
    host->new_map = new_map;
    host->new_list = new_list;
    host->new_bool = new_bool;
    host->new_integer = new_integer;
    host->new_number = new_number;
    host->new_text = new_text;
    host->put = put;
    host->push = push;
    host->parse_json = parse_json;
    host->alloc = alloc;
    host->format = format;
    host->mark = arena_mark;
    host->release = arena_release;
    host->step = step;
}
