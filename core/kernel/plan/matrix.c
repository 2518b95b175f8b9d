#include "plan/matrix.h"

#include "plan/references.h"

json_t *matrix_groups(const config *file)
{
    const json_t *setting = value_get(file->tree, "matrix");
    json_t *groups = json_object();
    if (json_is_object(setting))
        value_set(groups, "matrix", value_share(setting));
    EACH_ITEM (group, setting) {
        AUTO_FREE char *path = text_format("matrix.%zu", group_index);
        value_set(groups, path, value_share(group));
    }
    return groups;
}

json_t *matrix_layer(const char *path, const json_t *values, bool overlay)
{
    return json_pack("{s:o, s:o, s:b}", "path", value_text(path), "values", value_copy_map(values),
                     "overlay", overlay);
}

static void note_runner(matrix *out, const json_t *overlay)
{
    failure unknown_yet;
    const json_t *named = value_get(overlay, "runner");
    AUTO_JSON json_t *name =
        named ? references_expand(named, value_get(out->file->tree, "vars"), &unknown_yet) : NULL;
    if (json_is_string(name))
        value_push_once(out->runner_names, json_incref(name));
}

static void add_choice(matrix *out, json_t *axis, json_t *value, json_t *layer)
{
    note_runner(out, value_get(layer, "values"));
    value_push(value_list_at(axis, "values"), value);
    value_push(value_list_at(axis, "layers"), layer);
}

static bool read_overlays(matrix *out, json_t *axis, const char *path, const json_t *overlays,
                          failure *why)
{
    EACH_MEMBER (name, overlay, overlays) {
        AUTO_FREE char *overlay_path = text_format("%s.%s", path, name);
        if (!json_is_object(overlay))
            return config_refuse(
                out->file, path, name, why,
                "the overlay \"%s\" must be a group, such as %s = { args = \"...\"; };", name,
                name);
        add_choice(out, axis, value_text(name), matrix_layer(overlay_path, overlay, true));
    }
    return true;
}

/* Splices list variables in, and merges values that only references made equal. */
static json_t *distinct_values(const matrix *out, const json_t *setting)
{
    AUTO_JSON json_t *written = value_as_list(setting);
    AUTO_JSON json_t *seen = json_object();
    json_t *values = json_array();
    EACH_ITEM (value, written) {
        failure needs_a_case;
        AUTO_JSON json_t *expanded =
            references_expand(value, value_get(out->file->tree, "vars"), &needs_a_case);
        if (json_is_string(value) && json_is_array(expanded)) {
            json_array_extend(values, expanded);
            continue;
        }
        AUTO_JSON json_t *filled = references_fill_host(expanded ? expanded : value);
        AUTO_FREE char *shown = value_show(filled);
        bool literal = !references_mention(expanded, "host.");
        const json_t *earlier = value_get(seen, shown);
        if (!earlier || (literal && json_is_true(earlier)))
            value_push(values, value_share(value));
        value_set(seen, shown, json_boolean(literal));
    }
    return values;
}

static bool read_axis(matrix *out, json_t *axes, const char *group_path, const char *name,
                      const json_t *setting, failure *why)
{
    json_t *axis = json_pack("{s:s}", "name", name);
    value_push(axes, axis);
    value_push_once(out->axis_names, value_text(name));
    AUTO_FREE char *path = text_format("%s.%s", group_path, name);
    if (json_is_object(setting) && !read_overlays(out, axis, path, setting, why))
        return false;
    AUTO_JSON json_t *values = json_is_object(setting) ? NULL : distinct_values(out, setting);
    EACH_ITEM (value, values) {
        if (json_is_object(value))
            return config_refuse(
                out->file, path, NULL, why,
                "the overlays of \"%s\" need names: %s = { first = { ... }; second = { ... }; };",
                name, name);
        AUTO_JSON json_t *one = json_pack("{s:O}", name, value);
        add_choice(out, axis, value_share(value), matrix_layer(group_path, one, true));
    }
    return value_get(axis, "values") ||
           config_refuse(out->file, path, NULL, why, "the axis \"%s\" has no values", name);
}

static bool read_group(matrix *out, const char *path, const json_t *setting, failure *why)
{
    const json_t *own_params = value_get(setting, "params");
    if (!json_is_object(setting) || (own_params && !json_is_object(own_params)))
        return config_refuse(out->file, path, own_params ? "params" : NULL, why,
                             "expected a group in { }");
    AUTO_FREE char *params_path = text_format("%s.params", path);
    json_t *group = json_pack("{s:[oo], s:[]}", "layers",
                              matrix_layer("params", value_get(out->file->tree, "params"), false),
                              matrix_layer(params_path, own_params, false), "axes");
    value_push(out->groups, group);
    json_t *axes = value_get(group, "axes");
    EACH_MEMBER (name, axis, setting)
        if (axis != own_params && !read_axis(out, axes, path, name, axis, why))
            return false;
    double size = 1;
    EACH_ITEM (axis, axes)
        size *= (double)json_array_size(value_get(axis, "values"));
    if (size + (double)out->size > MOST_CASES)
        return config_refuse(out->file, path, NULL, why,
                             "the matrix has %.0f cases, more than the limit of %d; split it",
                             size + (double)out->size, MOST_CASES);
    out->size += (size_t)size;
    return true;
}

/* A variable that nothing reads is a misspelling, or a parameter in the wrong place. */
static bool check_variables_used(const matrix *out, const json_t *referenced, failure *why)
{
    EACH_MEMBER (name, value, value_get(out->file->tree, "vars"))
        if (!value_get(referenced, name) && !value_has_text(out->axis_names, name))
            return config_refuse(
                out->file, "vars", name, why,
                "nothing reads the variable \"%s\"; write ${%s} where it belongs, or remove it",
                name, name);
    return true;
}

bool matrix_read(matrix *out, const config *file, failure *why)
{
    *out = (matrix){file, json_object(), json_array(), json_array(), json_array()};
    AUTO_JSON json_t *referenced = json_copy(file->referenced), *groups = matrix_groups(file);
    references_collect(file->tree, referenced);
    references_collect(file->overlay, referenced);
    json_object_update(out->variable_names, referenced);
    json_object_update(out->variable_names, value_get(file->tree, "vars"));
    note_runner(out, file->tree);
    if (value_get(file->tree, "matrix") && !json_object_size(groups))
        return config_refuse(file, "matrix", NULL, why, "the matrix is empty");
    if (!json_object_size(groups))
        value_map_at(groups, "matrix");
    EACH_MEMBER (path, group, groups)
        if (!read_group(out, path, group, why))
            return false;
    return check_variables_used(out, referenced, why);
}

static bool walk_group(const json_t *group, const json_t *last_layer, point_visitor visit,
                       void *user, failure *why)
{
    const json_t *axes = value_get(group, "axes");
    size_t count = json_array_size(axes);
    AUTO_FREE size_t *choice = NEW(size_t, count);
    for (size_t turning = 1; turning;) {
        AUTO_JSON json_t *point = json_object(), *layers = json_copy(value_get(group, "layers"));
        EACH_ITEM (axis, axes) {
            json_object_set(point, value_get_text(axis, "name"),
                            json_array_get(value_get(axis, "values"), choice[axis_index]));
            json_array_append(layers,
                              json_array_get(value_get(axis, "layers"), choice[axis_index]));
        }
        value_push(layers, value_share(last_layer));
        if (!visit(user, point, layers, why))
            return false;
        for (turning = count; turning; turning--) {
            if (++choice[turning - 1] <
                json_array_size(value_get(json_array_get(axes, turning - 1), "values")))
                break;
            choice[turning - 1] = 0;
        }
    }
    return true;
}

bool matrix_walk(const matrix *grid, point_visitor visit, void *user, failure *why)
{
    AUTO_JSON json_t *last_layer = matrix_layer("--set", grid->file->overlay, true);
    EACH_ITEM (group, grid->groups)
        if (!walk_group(group, last_layer, visit, user, why))
            return false;
    return true;
}

void matrix_free(matrix *grid)
{
    json_decref(grid->variable_names);
    json_decref(grid->groups);
    json_decref(grid->axis_names);
    json_decref(grid->runner_names);
}
