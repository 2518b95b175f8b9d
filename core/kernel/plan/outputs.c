#include "plan/outputs.h"

#include "base/files.h"
#include "base/schema.h"
#include "host/catalog.h"

static bool check_path(const outputs *list, const char *path, failure *why)
{
    /* A database is added to, so several reports may share it. */
    bool shareable = text_ends(path, ".sqlite") || (path_exists(path) && !path_is_file(path));
    return files_check_writable(path, why) &&
           (shareable || outputs_spare(list, path, "another report", why));
}

/* A failure names the setting at fault in *culprit. */
static bool add(outputs *list, const json_t *group, const char **culprit, failure *why)
{
    *culprit = "reporter";
    if (!value_get_text(group, "reporter"))
        return FAIL(
            why, "a report is a group that names its reporter, such as { reporter = \"table\"; }");
    plugin *reporter = catalog_find(value_get_text(group, "reporter"), HOOK_REPORT, why);
    if (!reporter)
        return false;
    AUTO_JSON json_t *schema = value_copy_map(value_get(plugin_description(reporter), "params"));
    value_set(schema, "reporter", json_pack("{s:i}", "type", BFW_STRING));
    value_set(schema, "path", json_pack("{s:i, s:i}", "type", BFW_STRING, "flags", BFW_PATH));
    const char *wrong;
    AUTO_JSON json_t *options = schema_apply(schema, group, "option", &wrong, why);
    if (!options) {
        *culprit = json_object_iter_key(json_object_iter_at((json_t *)group, wrong));
        return false;
    }
    const char *given = value_get_text(options, "path");
    AUTO_FREE char *path =
        text_equal(given, "-") || text_equal(given, "/dev/stdout") ? NULL : text_copy(given);
    json_object_del(options, "path");
    json_object_del(options, "reporter");
    *culprit = "path";
    if (path && !check_path(list, path, why))
        return false;
    AUTO_JSON json_t *context = json_pack("{s:o}", "path", value_text(path));
    AUTO_REPLY hook_reply reply = plugin_call(reporter, &(hook_call){HOOK_CHECK, options, context});
    *culprit = json_object_iter_key(
        json_object_iter_at((json_t *)group, text_or(reply.answer.refused, "")));
    if (reply.status != BFW_OK)
        return FAIL(why, "%s", reply.reason);
    bool reads_data = !value_get_flag(reply.answer.reply, "without_data");
    APPEND(list->items, list->count,
           (output){reporter, text_copy(path), json_incref(options), reads_data,
                    !value_get_flag(reply.answer.reply, "without_notes")});
    return true;
}

bool outputs_add_flag(outputs *list, const char *flag, failure *why)
{
    AUTO_JSON json_t *group = json_object();
    AUTO_FREE char *name = text_slice(flag, strcspn(flag, ","));
    value_set_text(group, "reporter", name);
    for (const char *at = flag + strlen(name); *at;) {
        AUTO_FREE char *key = text_slice(at + 1, strcspn(at + 1, "=,"));
        const char *value = at + strlen(key) + 2;
        if (value[-1] != '=')
            return FAIL(why, "-r %s: write REPORTER,OPTION=VALUE", flag);
        /* A comma belongs to the value unless an option follows it. */
        for (at = value + strcspn(value, ",");
             *at && at[1 + strspn(at + 1, "abcdefghijklmnopqrstuvwxyz_-")] != '=';)
            at += 1 + strcspn(at + 1, ",");
        value_set(group, key, value_format("%.*s", (int)(at - value), value));
    }
    const char *culprit;
    return add(list, group, &culprit, why) || FAIL(why, "-r %s: %s", flag, why->text);
}

static void output_free(output *item)
{
    free(item->path);
    json_decref(item->options);
}

bool outputs_add_configured(outputs *list, const plan *whole, bool with_files, failure *why)
{
    EACH_ITEM (group, value_get(whole->settings.checked, "reports")) {
        AUTO_FREE char *path = text_format("reports.%zu", group_index);
        const char *culprit;
        if (!add(list, group, &culprit, why))
            return config_refuse(&whole->file, path, culprit, why, "%s", why->text);
        if (!with_files && list->items[list->count - 1].path)
            output_free(&list->items[--list->count]);
    }
    return true;
}

bool outputs_spare(const outputs *list, const char *path, const char *what, failure *why)
{
    for (size_t i = 0; i < list->count && path; i++)
        if (list->items[i].path && path_same(list->items[i].path, path))
            return FAIL(why, "a report would overwrite %s, which is %s; choose another path", path,
                        what);
    return true;
}

void outputs_free(outputs *list)
{
    for (size_t i = 0; i < list->count; i++)
        output_free(&list->items[i]);
    free(list->items);
    *list = (outputs){0};
}
