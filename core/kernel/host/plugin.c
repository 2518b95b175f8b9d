#include "host/plugin.h"

#include "host/loaded.h"

#include <fnmatch.h>

void plugin_rest(plugin *loaded)
{
    worker_stop(&loaded->process);
}

void plugin_free(plugin *loaded)
{
    plugin_rest(loaded);
    json_decref(loaded->description);
    json_decref(loaded->schema);
    json_decref(loaded->worker.memo);
    free(loaded->path);
    free(loaded);
}

const char *plugin_name(const plugin *loaded)
{
    return value_get_text(loaded->description, "name");
}

const char *plugin_path(const plugin *loaded)
{
    return loaded->path;
}

const json_t *plugin_description(const plugin *loaded)
{
    return loaded->description;
}

const json_t *plugin_tools(const plugin *loaded)
{
    return value_get(loaded->description, "tools");
}

const json_t *plugin_schema(const plugin *loaded)
{
    return loaded->schema;
}

bool plugin_has(const plugin *loaded, hook_kind hook)
{
    return value_get_flag(value_get(loaded->description, "hooks"), hook_name(hook));
}

const json_t *plugin_metric(const plugin *loaded, const json_t *declared, const char *name)
{
    const json_t *tables[] = {declared, value_get(loaded->description, "metrics")}, *family = NULL;
    for (size_t i = 0; i < LENGTH(tables); i++)
        EACH_ITEM (metric, tables[i]) {
            const char *pattern = text_or(value_get_text(metric, "name"), "");
            if (text_equal(pattern, name))
                return metric;
            if (!family && text_ends(pattern, "*") && fnmatch(pattern, name, 0) == 0)
                family = metric;
        }
    return family;
}

const char *plugin_role(hook_kind hook)
{
    static const char *const roles[HOOK_COUNT] = {[HOOK_RUN] = "runner",
                                                  [HOOK_REPORT] = "reporter",
                                                  [HOOK_READ] = "importer",
                                                  [HOOK_WATCH] = "probe",
                                                  [HOOK_CLAIM] = "line"};
    return roles[hook];
}

void plugin_add_metric_names(const plugin *loaded, const json_t *declared, json_t *names)
{
    const json_t *tables[] = {declared, value_get(loaded->description, "metrics")};
    for (size_t i = 0; i < LENGTH(tables); i++)
        EACH_ITEM (metric, tables[i])
            if (!text_ends(text_or(value_get_text(metric, "name"), "*"), "*"))
                value_push_once(names, value_share(value_get(metric, "name")));
}
