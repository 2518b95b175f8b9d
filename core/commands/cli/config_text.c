#include "cli/config_text.h"

#include "base/words.h"
#include "plan/config.h"
#include "plan/overrides.h"

enum { LONGEST_INLINE = 80, INDENT = 2 };

static void write_string(buffer *out, const char *text)
{
    buffer_text(out, "\"");
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (*at < ' ' || *at == 0x7f)
            buffer_format(out, "\\x%02x", *at);
        else
            buffer_format(out, *at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
    buffer_text(out, "\"");
}

static void write_value(buffer *out, const json_t *value, int indent);

/* `gap` goes before each member or item. */
static void write_contents(buffer *out, const json_t *value, const char *gap, int indent)
{
    EACH_MEMBER (name, member, value)
        if (!json_is_null(member)) {
            buffer_format(out, "%s%s = ", gap, name);
            write_value(out, member, indent);
            buffer_text(out, ";");
        }
    EACH_ITEM (item, value) {
        buffer_format(out, "%s%s", item_index ? "," : "", gap);
        write_value(out, item, indent);
    }
}

static void write_value(buffer *out, const json_t *value, int indent)
{
    if (json_is_string(value)) {
        write_string(out, json_string_value(value));
        return;
    }
    if (!json_is_object(value) && !json_is_array(value)) {
        value_show_in(out, value);
        return;
    }
    bool of_groups = json_is_object(json_array_get(value, 0));
    const char *ends = json_is_object(value) ? "{}" : of_groups ? "()" : "[]";
    AUTO_BUFFER buffer inside = {0};
    write_contents(&inside, value, " ", indent + INDENT);
    if (inside.length <= LONGEST_INLINE || (*ends == '[' && json_array_size(value) == 1)) {
        buffer_format(out, "%c%s %c", ends[0], buffer_view(&inside), ends[1]);
        return;
    }
    AUTO_FREE char *gap = text_format("\n%*s", indent + INDENT, "");
    buffer_add(out, ends, 1);
    write_contents(out, value, gap, indent + INDENT);
    buffer_format(out, "\n%*s%c", indent, "", ends[1]);
}

char *config_text_of(const json_t *tree)
{
    AUTO_BUFFER buffer out = {0};
    write_contents(&out, tree, "\n", 0);
    return text_format("%s\n", buffer_view(&out) + (out.length > 0));
}

static json_t *as_words(const json_t *value, failure *why)
{
    if (json_is_string(value))
        return words_split_command(json_string_value(value), why);
    return value ? value_as_list(value) : json_array();
}

/* As an overlay does: `args` are appended, and groups merge. */
static bool lay_over(json_t *params, const json_t *overlay, failure *why)
{
    AUTO_JSON json_t *args = as_words(value_get(params, "args"), why),
                     *more = as_words(value_get(overlay, "args"), why);
    json_object_update_recursive(params, (json_t *)overlay);
    if (json_array_extend(args, more) == 0 && value_get(overlay, "args"))
        value_set(params, "args", json_incref(args));
    return args && more;
}

char *config_text_with(const char *name, const char *text, const json_t *sets, failure *why)
{
    CLEANUP(config_free) config parsed = {0};
    if (!config_parse(&parsed, name, text, why))
        return NULL;
    EACH_ITEM (assignment, sets)
        if (!overrides_apply(&parsed, json_string_value(assignment), why))
            return NULL;
    EACH_MEMBER (variable, value, value_get(parsed.tree, "vars"))
        json_object_del(parsed.overlay, variable);
    if (json_object_size(parsed.overlay) &&
        !lay_over(value_map_at(parsed.tree, "params"), parsed.overlay, why))
        return NULL;
    return config_text_of(parsed.tree);
}
