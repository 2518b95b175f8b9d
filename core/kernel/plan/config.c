#include "plan/config.h"

#include "base/schema.h"
#include "plan/references.h"
#include "plan/source.h"

#include <libconfig.h>

typedef struct conversion {
    const source *text;
    config *out;
    failure *why;
} conversion;

static char *join_path(const char *path, const char *key)
{
    return text_format("%s%s%s", path, *path && key ? "." : "", text_or(key, ""));
}

static json_t *convert(const conversion *job, const config_setting_t *setting, const char *path);

static json_t *convert_children(const conversion *job, const config_setting_t *parent,
                                const char *path)
{
    AUTO_JSON json_t *children = config_setting_is_group(parent) ? json_object() : json_array();
    for (int i = 0; i < config_setting_length(parent); i++) {
        const config_setting_t *child = config_setting_get_elem(parent, i);
        const char *name = config_setting_name(child);
        AUTO_FREE char *index = text_format("%d", i),
                       *child_path = join_path(path, text_or(name, index));
        if (name || config_setting_is_aggregate(child)) {
            AUTO_FREE char *place = source_place(job->text, config_setting_source_line(child));
            value_set_text(job->out->places, child_path, place);
        }
        json_t *value = convert(job, child, child_path);
        if (!value)
            return NULL;
        if (name)
            value_set(children, name, value);
        else
            value_push(children, value);
    }
    return json_incref(children);
}

static json_t *convert(const conversion *job, const config_setting_t *setting, const char *path)
{
    json_t *text;
    switch (config_setting_type(setting)) {
    case CONFIG_TYPE_INT:
    case CONFIG_TYPE_INT64:
        return json_integer(config_setting_get_int64(setting));
    case CONFIG_TYPE_FLOAT:
        return value_number(config_setting_get_float(setting));
    case CONFIG_TYPE_BOOL:
        return json_boolean(config_setting_get_bool(setting));
    case CONFIG_TYPE_STRING:
        text = json_string(text_or(config_setting_get_string(setting), ""));
        if (!text)
            config_refuse(job->out, path, NULL, job->why,
                          "the \\x escapes of this string are not UTF-8");
        return text;
    default:
        return convert_children(job, setting, path);
    }
}

static bool parse(config *out, const char *name, const source *text, failure *why)
{
    *out = (config){.path = text_copy(name),
                    .places = json_object(),
                    .files = value_share(text->files),
                    .overlay = json_object(),
                    .referenced = json_object()};
    config_t parsed;
    config_init(&parsed);
    if (config_read_string(&parsed, text->text.data)) {
        out->tree = convert(&(conversion){text, out, why}, config_root_setting(&parsed), "");
        references_collect(out->tree, out->referenced);
    } else {
        AUTO_FREE char *place = source_place(text, config_error_line(&parsed));
        const char *error = config_error_text(&parsed);
        failure_set(why, "%s: %s%s", place, error,
                    text_equal(error, "syntax error")
                        ? "; look here or just above for a missing \"=\", comma or quote"
                        : "");
    }
    config_destroy(&parsed);
    return out->tree != NULL;
}

bool config_load(config *out, const char *path, failure *why)
{
    CLEANUP(source_free) source text = {0};
    return source_read(&text, path, why) && parse(out, path, &text, why);
}

bool config_parse(config *out, const char *name, const char *content, failure *why)
{
    CLEANUP(source_free) source text = {0};
    return source_add(&text, name, content, why) && parse(out, name, &text, why);
}

void config_free(config *file)
{
    free(file->path);
    json_decref(file->tree);
    json_decref(file->places);
    json_decref(file->files);
    json_decref(file->overlay);
    json_decref(file->referenced);
}

const char *config_place(const config *file, const char *path)
{
    AUTO_FREE char *around = text_copy(path);
    for (char *end = around + strlen(around); end; end = strrchr(around, '.')) {
        *end = '\0';
        if (value_get(file->places, around))
            return value_get_text(file->places, around);
    }
    return file->path;
}

bool config_refuse(const config *file, const char *path, const char *key, failure *why,
                   const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *cause = text_vformat(format, arguments), *full_path = join_path(path, key);
    va_end(arguments);
    return FAIL(why, "%s: %s", config_place(file, full_path), cause);
}

json_t *config_check_group(const config *file, const char *path, const json_t *group,
                           const bfw_param *table, failure *why)
{
    if (group && !json_is_object(group)) {
        config_refuse(file, path, NULL, why, "expected a group in { }");
        return NULL;
    }
    AUTO_JSON json_t *schema = schema_from_table(table, sizeof *table, why);
    const char *culprit;
    json_t *checked = schema_apply(schema, group, "setting", &culprit, why);
    if (!checked)
        config_refuse(file, path, culprit, why, "%s", why->text);
    return checked;
}
