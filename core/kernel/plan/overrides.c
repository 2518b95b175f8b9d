#include "plan/overrides.h"

#include "base/files.h"
#include "base/notice.h"
#include "base/words.h"
#include "plan/matrix.h"
#include "plan/references.h"
#include "plan/settings.h"
#include "plan/source.h"

typedef struct assignment {
    config *file;
    const char *name, *text;
    char *place;
    failure *why;
} assignment;

static json_t *parse_literal(const assignment *set)
{
    AUTO_FREE char *text = text_format("value = %s;", set->text);
    CLEANUP(config_free) config parsed = {0};
    if (!config_parse(&parsed, set->place, text, set->why))
        return NULL;
    return value_share(value_get(parsed.tree, "value"));
}

static bool is_literal(const char *text)
{
    return (*text == '[' && text_ends(text, "]")) || (*text == '(' && text_ends(text, ")")) ||
           (*text == '{' && text_ends(text, "}"));
}

/* `text` in the type of `model`; NULL if it is not of that type. */
static json_t *typed_like(const assignment *set, const json_t *model, const char *text)
{
    int64_t integer;
    double real;
    bool truth = text_equal(text, "true") || text_equal(text, "false");
    if (json_is_boolean(model) && truth)
        return json_boolean(*text == 't');
    if (json_is_number(model) && !strstr(text, "${")) {
        source_doubt_number(set->place, text);
        if (text_to_integer(text, &integer))
            return json_integer(integer);
        return text_to_number(text, &real) ? json_real(real) : NULL;
    }
    AUTO_FREE char *expanded = path_with_home(text);
    return value_text(expanded);
}

/* Where `strict` is false a table checks the value later, and may take another type. */
static json_t *typed_value(const assignment *set, const json_t *model, bool strict)
{
    bool keeps_text = json_is_string(model) && strict;
    if (is_literal(set->text) && (!keeps_text || text_starts(set->text, "[\"")))
        return parse_literal(set);
    json_t *value = typed_like(set, model, set->text);
    if (!value && strict)
        failure_set(set->why, "%s: expected a number, not \"%s\"%s", set->place, set->text,
                    strchr(set->text, ',')
                        ? "; only an axis takes several values, and decimals take a point"
                        : "");
    else if (!value)
        value = value_text(set->text);
    return value && strict && json_is_array(model) ? json_pack("[o]", value) : value;
}

static json_t *chosen_overlays(const assignment *set, const json_t *overlays, const json_t *names)
{
    AUTO_JSON json_t *chosen = json_object(), *known = value_keys(overlays);
    EACH_ITEM (name, names) {
        AUTO_FREE char *key = value_show(name);
        if (!value_get(overlays, key)) {
            words_unknown(set->why, set->place, "value", key, known);
            return NULL;
        }
        value_set(chosen, key, value_share(value_get(overlays, key)));
    }
    return json_incref(chosen);
}

static json_t *axis_values(const assignment *set, const json_t *old)
{
    bool literal = is_literal(set->text);
    AUTO_JSON json_t *given = literal ? parse_literal(set) : words_split(set->text, ",");
    if (!given || json_is_object(given))
        return json_incref(given);
    if (json_is_object(old))
        return chosen_overlays(set, old, given);
    if (literal)
        return json_incref(given);
    const json_t *model = json_is_array(old) ? json_array_get(old, 0) : old;
    AUTO_JSON json_t *values = json_array();
    EACH_ITEM (word, given) {
        json_t *value = typed_like(set, model, json_string_value(word));
        value_push(values, value ? value : value_share(word));
    }
    return json_incref(values);
}

/* Sets *found if the name is an axis. */
static bool set_axis(const assignment *set, const char *axis, bool *found)
{
    AUTO_JSON json_t *groups = matrix_groups(set->file);
    EACH_MEMBER (path, group, groups) {
        if (!value_get(group, axis) || text_equal(axis, "params"))
            continue;
        json_t *values = axis_values(set, value_get(group, axis));
        if (!values)
            return false;
        AUTO_FREE char *axis_path = text_format("%s.%s", path, axis);
        if (!json_is_object(values))
            value_set_text(set->file->places, axis_path, set->place);
        value_set(group, axis, values);
        *found = true;
    }
    return true;
}

/* Walks a dotted name from `root`, making groups on the way, and sets what it ends at. */
static bool set_dotted(const assignment *set, json_t *root, const char *root_path, const char *name,
                       const json_t *models, bool strict)
{
    AUTO_JSON json_t *parts = words_split(name, ".");
    AUTO_BUFFER buffer path = {0};
    buffer_text(&path, root_path);
    EACH_ITEM (part, parts) {
        const char *key = json_string_value(part);
        int64_t index = 0;
        bool indexed =
            json_is_array(root) && text_to_integer(key, &index) && json_array_get(root, index);
        if (!indexed && !json_is_object(root))
            return FAIL(set->why, "%s: %s has no member \"%s\"", set->place, buffer_view(&path),
                        key);
        models = indexed ? json_array_get(models, index) : value_get(models, key);
        buffer_separate(&path, ".");
        buffer_text(&path, key);
        bool last = part_index + 1 == json_array_size(parts);
        if (last || (!indexed && !value_get(root, key))) {
            json_t *value = last ? typed_value(set, models, strict) : json_object();
            if (!value)
                return false;
            if (indexed)
                json_array_set_new(root, index, value);
            else
                value_set(root, key, value);
            value_set_text(set->file->places, buffer_view(&path), set->place);
        }
        root = indexed ? json_array_get(root, index) : value_get(root, key);
    }
    return true;
}

static const char *without_prefix(const char *name, const char *prefix)
{
    return text_starts(name, prefix) ? name + strlen(prefix) : name;
}

static json_t *words_of(const json_t *args, failure *why)
{
    return json_is_string(args) ? words_split_command(json_string_value(args), why)
                                : value_as_list(args);
}

/* Every --set goes into one layer, so what layers would add up must be added up here. */
static bool set_parameter(const assignment *set, const char *name)
{
    json_t *overlay = set->file->overlay;
    AUTO_JSON json_t *earlier = json_incref(value_get(overlay, name));
    if (!set_dotted(set, overlay, "--set", name, value_get(set->file->tree, "params"), false))
        return false;
    if (earlier && text_equal(name, "env"))
        notice(NOTICE_WARNING, "--set env replaces the variables of an earlier --set; write --set "
                               "env.NAME=VALUE for each");
    if (!earlier || !text_equal(name, "args"))
        return true;
    AUTO_JSON json_t *words = words_of(earlier, set->why),
                     *more = words_of(value_get(overlay, name), set->why);
    if (!words || !more)
        return FAIL(set->why, "%s: %s", set->place, set->why->text);
    json_array_extend(words, more);
    json_object_set(overlay, name, words);
    return true;
}

static bool set_named(const assignment *set)
{
    config *file = set->file;
    bool is_axis = false;
    if (!set_axis(set, without_prefix(set->name, "matrix."), &is_axis) || is_axis)
        return is_axis;
    AUTO_JSON json_t *referenced = json_copy(file->referenced);
    references_collect(file->tree, referenced);
    const char *variable = without_prefix(set->name, "vars.");
    json_t *vars = value_get(file->tree, "vars");
    if (variable != set->name || value_get(vars, variable) ||
        (value_get(referenced, variable) && !strchr(variable, '.'))) {
        vars = vars ? vars : value_map_at(file->tree, "vars");
        if (!set_dotted(set, vars, "vars", variable, vars, true))
            return false;
        value_set(file->overlay, variable, value_share(value_get(vars, variable)));
        return true;
    }
    if (text_starts(set->name, "matrix.") && !json_is_array(value_get(file->tree, "matrix"))) {
        AUTO_JSON json_t *values = axis_values(set, NULL);
        value_set_text(file->places, set->name, set->place);
        if (values)
            overrides_replace_axis(file, without_prefix(set->name, "matrix."), values);
        return values != NULL;
    }
    AUTO_FREE char *head = text_slice(set->name, strcspn(set->name, "."));
    bool is_parameter = text_equal(head, "params") || !settings_has(head);
    if (!is_parameter)
        return set_dotted(set, file->tree, "", set->name, file->tree, false);
    return set_parameter(set, without_prefix(set->name, "params."));
}

bool overrides_apply(config *file, const char *text, failure *why)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals == text || *text == '.')
        return FAIL(why, "--set %s: write NAME=VALUE", text);
    AUTO_FREE char *name = text_slice(text, equals - text), *place = text_format("--set %s", name);
    return set_named(&(assignment){file, name, equals + 1, place, why});
}

void overrides_replace_axis(config *file, const char *axis, const json_t *values)
{
    if (!value_get(file->tree, "matrix"))
        value_map_at(file->tree, "matrix");
    AUTO_JSON json_t *groups = matrix_groups(file);
    bool known = false;
    EACH_MEMBER (path, group, groups)
        known |= value_get(group, axis) != NULL;
    EACH_MEMBER (path, group, groups)
        if (!known || value_get(group, axis))
            value_set(group, axis, value_share(values));
}
