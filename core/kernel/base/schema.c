#include "base/schema.h"

#include "base/files.h"
#include "base/units.h"
#include "base/words.h"

#include <math.h>

static const struct {
    uint32_t type;
    const char *name;
} type_names[] = {
    {BFW_BOOL, "true or false"},
    {BFW_INT, "an integer"},
    {BFW_REAL, "a number"},
    {BFW_STRING, "a string"},
    {BFW_LIST, "a list"},
    {BFW_MAP, "a group"},
    {BFW_COMMAND, "a command"},
    {BFW_SIZE, "a size such as \"24G\""},
    {BFW_DURATION, "a duration such as \"90s\""},
    {SCHEMA_PERCENT, "a percentage such as \"2%\""},
};

char *schema_describe_type(uint32_t mask)
{
    buffer out = {0};
    for (size_t i = 0; i < LENGTH(type_names); i++)
        if (mask & type_names[i].type) {
            buffer_separate(&out, " or ");
            buffer_text(&out, type_names[i].name);
        }
    return buffer_take(&out);
}

static json_t *convert_command(const json_t *value, failure *why)
{
    if (json_is_string(value))
        return words_split_command(json_string_value(value), why);
    AUTO_JSON json_t *words = json_array();
    EACH_ITEM (word, value) {
        AUTO_FREE char *shown = value_show(word);
        if (json_is_array(word) || json_is_object(word))
            return NULL;
        value_push(words, value_text(shown));
    }
    return json_is_array(value) ? json_incref(words) : NULL;
}

/* What is typed on the command line arrives as text, and so does "${env.N}". */
static json_t *convert_text(uint32_t mask, const char *text)
{
    int64_t integer;
    double number;
    if ((mask & BFW_INT && text_to_integer(text, &integer)) ||
        (mask & BFW_SIZE && units_read_size(text, &integer)))
        return json_integer(integer);
    if ((mask & BFW_REAL && text_to_number(text, &number)) ||
        (mask & BFW_DURATION && units_read_duration(text, &number)) ||
        (mask & SCHEMA_PERCENT && units_read_percent(text, &number)))
        return json_real(number);
    if (mask & BFW_BOOL && (text_equal(text, "true") || text_equal(text, "false")))
        return json_boolean(*text == 't');
    return NULL;
}

static json_t *convert(uint32_t mask, const json_t *value, failure *why)
{
    uint32_t own = json_is_boolean(value)   ? BFW_BOOL
                   : json_is_integer(value) ? BFW_INT
                   : json_is_real(value)    ? BFW_REAL
                   : json_is_string(value)  ? BFW_STRING
                   : json_is_array(value)   ? BFW_LIST
                                            : BFW_MAP;
    bool has_unit = own == BFW_STRING && mask & (BFW_SIZE | BFW_DURATION);
    if (mask & own && !has_unit)
        return value_share(value);
    if (mask & BFW_COMMAND && own & (BFW_STRING | BFW_LIST))
        return convert_command(value, why);
    if (mask == BFW_LIST)
        return json_pack("[O]", value);
    if (own & (BFW_LIST | BFW_MAP))
        return NULL;
    AUTO_FREE char *text = value_show(value);
    json_t *converted = convert_text(mask, text);
    if (!converted && mask & BFW_STRING && own != BFW_BOOL)
        return value_text(text);
    return converted;
}

static char *expand_home(const char *text, void *unused)
{
    (void)unused;
    return path_with_home(text);
}

json_t *schema_convert(const json_t *entry, const json_t *value, failure *why)
{
    uint32_t mask = (uint32_t)value_get_integer(entry, "type");
    *why->text = '\0';
    AUTO_JSON json_t *converted = convert(mask, value, why);
    if (converted && value_get_integer(entry, "flags") & BFW_PATH)
        return value_rewrite(converted, expand_home, NULL);
    if (!converted && !*why->text) {
        AUTO_FREE char *wanted = schema_describe_type(mask),
                       *given = value_dump(value, VALUE_COMPACT);
        failure_set(why, "expected %s, not %.80s", wanted, given);
    }
    return json_incref(converted);
}

json_t *schema_apply(const json_t *schema, const json_t *map, const char *kind,
                     const char **culprit, failure *why)
{
    AUTO_JSON json_t *checked = json_object();
    EACH_MEMBER (name, value, map) {
        *culprit = name;
        if (!value_get(schema, name)) {
            AUTO_JSON json_t *known = value_keys(schema);
            words_unknown(why, NULL, kind, name, known);
            return NULL;
        }
        json_t *converted = schema_convert(value_get(schema, name), value, why);
        if (!converted) {
            failure_set(why, "%s \"%s\": %s", kind, name, why->text);
            return NULL;
        }
        value_set(checked, name, converted);
    }
    EACH_MEMBER (name, entry, schema) {
        *culprit = name;
        if (!value_get(checked, name) && value_get(entry, "default"))
            value_set(checked, name, value_share(value_get(entry, "default")));
        if (!value_get(checked, name) && value_get_integer(entry, "flags") & BFW_REQUIRED) {
            failure_set(why, "the %s \"%s\" is missing: %s", kind, name,
                        text_or(value_get_text(entry, "help"), "set it"));
            return NULL;
        }
    }
    return json_incref(checked);
}

static bool add_entry(json_t *schema, const bfw_param *param, failure *why)
{
    AUTO_FREE char *type = schema_describe_type(param->type);
    if (value_get(schema, param->name))
        return FAIL(why, "the parameter \"%s\" is declared twice", param->name);
    if (!*type)
        return FAIL(why, "the parameter \"%s\" has no known type; give it one such as BFW_STRING",
                    param->name);
    json_t *entry = json_pack("{s:I, s:I, s:o}", "type", (json_int_t)param->type, "flags",
                              (json_int_t)param->flags, "help", value_text(param->help));
    value_set(schema, param->name, entry);
    if (!param->fallback)
        return true;
    AUTO_JSON json_t *fallback = value_parse(param->fallback);
    if (!fallback)
        return FAIL(why, "the default of \"%s\" is not JSON: %s; a string needs its quotes",
                    param->name, param->fallback);
    json_t *converted = json_is_null(fallback) ? json_null() : schema_convert(entry, fallback, why);
    value_set(entry, "default", converted);
    return converted || FAIL(why, "the default of \"%s\": %s", param->name, why->text);
}

json_t *schema_from_table(const bfw_param *table, size_t stride, failure *why)
{
    AUTO_JSON json_t *schema = json_object();
    for (; table && table->name; table = (const bfw_param *)((const char *)table + stride))
        if (!add_entry(schema, table, why))
            return NULL;
    return json_incref(schema);
}
