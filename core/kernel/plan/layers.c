#include "plan/layers.h"

#include "base/schema.h"
#include "base/secrets.h"
#include "host/catalog.h"
#include "plan/references.h"

static const bfw_param build_table[] = {
    {"source", BFW_STRING, BFW_PATH, "\".\""},
    {"ref", BFW_STRING, 0, "\".\""},
    {"steps", BFW_LIST, BFW_REQUIRED, NULL, "list the commands that build it"},
    {0},
};

static bool is_variable(const matrix *grid, const json_t *layer, const char *key)
{
    return value_get_flag(layer, "overlay") && value_get(grid->variable_names, key);
}

json_t *layers_variables(const matrix *grid, const json_t *axes, const json_t *layers)
{
    json_t *variables = value_copy_map(value_get(grid->file->tree, "vars"));
    json_object_update(variables, (json_t *)axes);
    EACH_ITEM (layer, layers)
        EACH_MEMBER (key, value, value_get(layer, "values"))
            if (is_variable(grid, layer, key))
                value_set(variables, key, value_share(value));
    return variables;
}

json_t *layers_unread_axes(const matrix *grid, const json_t *axes, const json_t *layers,
                           const json_t *variables)
{
    AUTO_JSON json_t *read = json_object();
    json_t *unread = json_object();
    references_collect(value_get(grid->file->tree, "runner"), read);
    EACH_ITEM (layer, layers)
        EACH_MEMBER (key, value, value_get(layer, "values")) {
            if (!is_variable(grid, layer, key))
                references_collect(value, read);
            else if (value_get(axes, key))
                value_set(unread, key, value_share(value));
        }
    /* Names are added at the end, so this also reaches those that variables refer to. */
    EACH_MEMBER (name, unused, read) {
        json_object_del(unread, name);
        references_collect(value_get(variables, name), read);
    }
    return unread;
}

bool layers_leave_default(const recipe *own, const matrix *grid, const char *key)
{
    EACH_ITEM (layer, own->layers)
        if (value_get(value_get(layer, "values"), key) && !is_variable(grid, layer, key))
            return false;
    return value_get(value_get(plugin_schema(own->runner), key), "default") != NULL;
}

static const json_t *last_layer_with(const json_t *layers, const char *key)
{
    const json_t *found = NULL;
    EACH_ITEM (layer, layers)
        if (value_get(value_get(layer, "values"), key))
            found = layer;
    return found;
}

bool recipe_refuse(const recipe *own, const config *file, const char *param, const char *cause,
                   failure *why)
{
    const json_t *layer = last_layer_with(own->layers, param);
    if (!layer)
        return config_refuse(file, value_get(file->tree, "params") ? "params" : "runner", NULL, why,
                             "%s", cause);
    return config_refuse(file, value_get_text(layer, "path"), param, why, "%s", cause);
}

static bool find_runner(recipe *out, const matrix *grid, const json_t *variables, failure *why)
{
    const json_t *layer = last_layer_with(out->layers, "runner");
    if (layer && (!value_get_flag(layer, "overlay") || is_variable(grid, layer, "runner")))
        layer = NULL;
    const json_t *named =
        value_get(layer ? value_get(layer, "values") : grid->file->tree, "runner");
    const char *path = layer ? value_get_text(layer, "path") : "";
    if (!named)
        return config_refuse(
            grid->file, "", NULL, why,
            "no runner is set; add one such as runner = \"command\"; (`bfw plugins` lists them)");
    AUTO_JSON json_t *name = references_expand(named, variables, why);
    AUTO_FREE char *shown = value_show(name);
    out->runner = name ? catalog_find(shown, HOOK_RUN, why) : NULL;
    return out->runner || config_refuse(grid->file, path, "runner", why, "%s", why->text);
}

/* Where runners are compared, a shared layer may hold parameters that only one of them reads. */
static bool is_for_another_runner(const matrix *grid, const json_t *layer, const char *key)
{
    failure unknown;
    EACH_ITEM (name, value_get(value_get(layer, "values"), "runner") ? NULL : grid->runner_names) {
        const plugin *other = catalog_find(json_string_value(name), HOOK_RUN, &unknown);
        if (other && value_get(plugin_schema(other), key))
            return true;
    }
    return false;
}

static bool add_variable(json_t *variables, const char *name, const json_t *value, failure *why)
{
    if (!*name || json_is_array(value) || json_is_object(value))
        return FAIL(why, "the variable \"%s\" needs a name and a string, a number or false", name);
    AUTO_FREE char *text = json_is_true(value) ? text_copy("1") : value_show(value);
    value_set(variables, name, json_is_false(value) ? json_false() : value_text(text));
    return true;
}

static json_t *as_variables(const json_t *env, failure *why)
{
    AUTO_JSON json_t *variables = json_object();
    AUTO_JSON json_t *list = json_is_object(env) ? NULL : value_as_list(env);
    EACH_MEMBER (name, value, env)
        if (!add_variable(variables, name, value, why))
            return NULL;
    EACH_ITEM (item, list) {
        AUTO_FREE char *text = value_show(item), *name = text_slice(text, strcspn(text, "="));
        if (!strchr(text, '=') || !*name) {
            failure_set(why, "expected \"NAME=VALUE\", not \"%.80s\"", text);
            return NULL;
        }
        value_set_text(variables, name, strchr(text, '=') + 1);
    }
    return json_incref(variables);
}

static json_t *expand_build(const json_t *build, const json_t *variables, failure *why)
{
    AUTO_JSON json_t *rest = value_copy_map(build), *steps = json_array();
    const json_t *written = value_get(build, "steps");
    AUTO_JSON json_t *list =
        json_is_string(written) ? json_pack("[O]", written) : value_share(written);
    EACH_ITEM (step, list) {
        json_t *words = references_expand_command(step, variables, why);
        if (!words)
            return NULL;
        value_push(steps, words);
    }
    json_object_del(rest, "steps");
    json_t *expanded = references_expand(json_is_object(build) ? rest : build, variables, why);
    if (expanded && written)
        value_set(expanded, "steps", json_incref(steps));
    return expanded;
}

static json_t *expand_param(const json_t *entry, const char *key, const json_t *value,
                            const json_t *variables, failure *why)
{
    int64_t type = value_get_integer(entry, "type");
    if (text_equal(key, "build"))
        return expand_build(value, variables, why);
    if (type & BFW_COMMAND && !(type & BFW_STRING))
        return references_expand_command(value, variables, why);
    AUTO_JSON json_t *expanded = references_expand(value, variables, why);
    return expanded && text_equal(key, "env") ? as_variables(expanded, why) : json_incref(expanded);
}

static void merge_param(json_t *params, const json_t *entry, const char *key, json_t *value)
{
    bool by_member = text_equal(key, "env") || text_equal(key, "build") ||
                     value_get_integer(entry, "flags") & BFW_WITH_BASELINE;
    json_t *earlier = value_get(params, key);
    if (text_equal(key, "args") && json_is_array(earlier) && json_is_array(value))
        json_array_extend(earlier, value);
    else if (by_member && json_is_object(earlier) && json_is_object(value))
        json_object_update(earlier, value);
    else
        json_object_set(params, key, value);
}

static bool merge_layer(json_t *params, const recipe *out, const matrix *grid, const json_t *layer,
                        const json_t *variables, failure *why)
{
    EACH_MEMBER (key, value, value_get(layer, "values")) {
        const json_t *entry = value_get(plugin_schema(out->runner), key);
        if (is_variable(grid, layer, key) ||
            (value_get_flag(layer, "overlay") && text_equal(key, "runner")) ||
            (!entry && is_for_another_runner(grid, layer, key)))
            continue;
        AUTO_JSON json_t *expanded = expand_param(entry, key, value, variables, why);
        if (!expanded)
            return config_refuse(grid->file, value_get_text(layer, "path"), key, why, "%s: %s", key,
                                 why->text);
        merge_param(params, entry, key, expanded);
    }
    return true;
}

static bool check_build(recipe *out, const matrix *grid, failure *why)
{
    const json_t *given = value_get(out->params, "build");
    if (!given) {
        EACH_MEMBER (key, value, out->params)
            if (references_mention(value, "build."))
                return recipe_refuse(out, grid->file, key, "${build.*} needs a `build` parameter",
                                     why);
        return true;
    }
    AUTO_FREE char *path =
        text_format("%s.build", value_get_text(last_layer_with(out->layers, "build"), "path"));
    json_t *build = config_check_group(grid->file, path, given, build_table, why);
    if (!build)
        return false;
    value_set(out->params, "build", build);
    AUTO_JSON json_t *command = json_pack("{s:i}", "type", BFW_COMMAND);
    json_t *steps = value_get(build, "steps");
    EACH_ITEM (step, steps)
        if (json_array_set_new(steps, step_index, schema_convert(command, step, why)) != 0)
            return config_refuse(grid->file, path, "steps", why, "step %zu: %s", step_index + 1,
                                 why->text);
    return !references_mention(build, "work") ||
           config_refuse(grid->file, path, NULL, why,
                         "a build is shared by all groups, so it cannot use ${work}");
}

static bool check_params(recipe *out, const matrix *grid, const json_t *merged, failure *why)
{
    AUTO_JSON json_t *on_this_host = references_fill_host(merged);
    const char *culprit;
    const json_t *schema = plugin_schema(out->runner);
    out->params = schema_apply(schema, on_this_host, "parameter", &culprit, why);
    if (!out->params && !value_get(schema, culprit)) {
        /* The name may have been meant for a variable. */
        AUTO_JSON json_t *both = value_copy_map(schema),
                         *culprit_alone = json_pack("{s:n}", culprit);
        json_object_update(both, grid->variable_names);
        json_object_update_missing(both, grid->file->tree);
        json_object_del(both, culprit);
        const char *again;
        if (value_get_flag(last_layer_with(out->layers, culprit), "overlay"))
            json_decref(schema_apply(both, culprit_alone, "parameter or variable", &again, why));
    }
    if (!out->params)
        return recipe_refuse(out, grid->file, culprit, why->text, why);
    if (value_get(out->params, "env"))
        value_set(out->params, "env", as_variables(value_get(out->params, "env"), why));
    return check_build(out, grid, why);
}

static json_t *without_secrets(const recipe *own, const json_t *params)
{
    json_t *masked = value_copy_map(params);
    EACH_MEMBER (key, value, params) {
        if (value_get_integer(value_get(plugin_schema(own->runner), key), "flags") & BFW_SECRET) {
            secrets_add(json_string_value(value));
            value_set_text(masked, key, SECRET_MASK);
        } else if (text_equal(key, "env")) {
            value_set(masked, key, secrets_mask_variables(value));
        }
    }
    return masked;
}

/* Defaults are left out, so that a runner's new parameter changes no key. */
static identifier key_of(const recipe *own, const json_t *params)
{
    AUTO_JSON json_t *masked = without_secrets(own, params), *identity = json_object();
    EACH_MEMBER (key, value, masked) {
        const json_t *entry = value_get(plugin_schema(own->runner), key);
        bool empty = (json_is_array(value) && !json_array_size(value)) ||
                     (json_is_object(value) && !json_object_size(value));
        if (!(value_get_integer(entry, "flags") & BFW_NOT_IDENTITY) &&
            !(value_get(entry, "default") ? json_equal(value, value_get(entry, "default")) : empty))
            value_set(identity, key, value_share(value));
    }
    AUTO_JSON json_t *whole = json_pack("[sO]", plugin_name(own->runner), identity);
    return identifier_of_value(whole);
}

bool layers_resolve(recipe *out, const matrix *grid, const json_t *layers, const json_t *variables,
                    failure *why)
{
    *out = (recipe){.layers = value_share(layers)};
    if (!find_runner(out, grid, variables, why))
        return false;
    AUTO_JSON json_t *merged = json_object();
    EACH_ITEM (layer, layers)
        if (!merge_layer(merged, out, grid, layer, variables, why))
            return false;
    if (!check_params(out, grid, merged, why))
        return false;
    AUTO_JSON json_t *portable = value_copy_map(out->params);
    EACH_MEMBER (key, value, merged)
        if (references_mention(value, "host."))
            value_set(portable, key, value_share(value));
    out->key = key_of(out, out->params);
    out->portable_key = references_mention(merged, "host.") ? key_of(out, portable) : out->key;
    return true;
}

bool recipe_refers_to_build(const recipe *own)
{
    EACH_MEMBER (key, value, own->params)
        if (!text_equal(key, "build") && references_mention(value, "build."))
            return true;
    return false;
}

json_t *recipe_shown_params(const recipe *own)
{
    AUTO_JSON json_t *masked = without_secrets(own, own->params), *shown = references_show(masked);
    return secrets_mask_value(shown);
}

void recipe_free(recipe *own)
{
    json_decref(own->params);
    json_decref(own->layers);
    json_decref(own->metrics);
}
