/* A plugin as the rest of the core sees it. */
#ifndef HOST_PLUGIN_H
#define HOST_PLUGIN_H

#include "base/failure.h"
#include "host/hooks.h"

typedef struct plugin plugin;

void plugin_free(plugin *loaded);
/* Ends its worker; the next call starts another. */
void plugin_rest(plugin *loaded);

const char *plugin_name(const plugin *loaded);
const char *plugin_path(const plugin *loaded);
/* {name, version, help, hooks, params, metrics, inherit, tools, automatic} */
const json_t *plugin_description(const plugin *loaded);
/* The descriptions of the tools whose rows it emits, by name. */
const json_t *plugin_tools(const plugin *loaded);
/* Its parameters; a runner's include those that every runner takes. */
const json_t *plugin_schema(const plugin *loaded);
bool plugin_has(const plugin *loaded, hook_kind hook);
/* The entry of a metric or of its family, among `declared` and the plugin's table; or NULL. */
const json_t *plugin_metric(const plugin *loaded, const json_t *declared, const char *name);
/* What a plugin with this hook is called, such as "runner"; NULL for an optional hook. */
const char *plugin_role(hook_kind hook);
/* Adds their names to a list, without the families. */
void plugin_add_metric_names(const plugin *loaded, const json_t *declared, json_t *names);

#endif
