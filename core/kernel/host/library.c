#include "host/library.h"

#include "base/schema.h"
#include "host/common_params.h"
#include "host/services.h"

#include <dlfcn.h>

enum { FURTHEST_ABI_LOOKED_FOR = 9 };

/* The sizes in ABI 1.0, which every later plugin has at least. */
#define FIRST_PLUGIN_SIZE (offsetof(bfw_plugin, extension) + sizeof(void *))
#define FIRST_PARAM_SIZE (offsetof(bfw_param, help) + sizeof(char *))
#define FIRST_METRIC_SIZE (offsetof(bfw_metric, help) + sizeof(char *))
#define FIRST_FIGURE_SIZE (offsetof(bfw_figure, samples) + sizeof(double *))

static bool explain_missing_entry(void *library, failure *why)
{
    for (int abi = BFW_ABI + 1; abi <= FURTHEST_ABI_LOOKED_FOR; abi++) {
        AUTO_FREE char *symbol = text_format("bfw_plugin_v%d", abi);
        if (dlsym(library, symbol))
            return FAIL(why,
                        "it is for the newer plugin ABI %d, and this bfw has ABI %d; upgrade bfw",
                        abi, BFW_ABI);
    }
    return FAIL(why, "it does not export the symbol bfw_plugin_v1; define that function after "
                     "including <bfw/plugin.h>");
}

static void load_extension(const bfw_plugin *table, const char *id, void *to, size_t size)
{
    hook_copy_sized(to, table->extension ? table->extension(id) : NULL, size);
}

bool library_load(const char *path, hook_tables *tables, failure *why)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        const char *error = dlerror();
        if (text_starts(error, path) && error[strlen(path)] == ':')
            error += strlen(path) + 2;
        return FAIL(why, "it cannot be loaded as a shared library: %s", error);
    }
    const bfw_plugin *(*entry)(void) = (const bfw_plugin *(*)(void))dlsym(library, "bfw_plugin_v1");
    if (!entry)
        return explain_missing_entry(library, why);
    const bfw_plugin *own = entry();
    if (!own)
        return FAIL(why, "bfw_plugin_v1() returned NULL");
    if (own->size < FIRST_PLUGIN_SIZE || own->param_size < FIRST_PARAM_SIZE ||
        own->metric_size < FIRST_METRIC_SIZE || own->figure_size < FIRST_FIGURE_SIZE)
        return FAIL(why, "its table has wrong sizes; start it with BFW_PLUGIN_INIT");
    if (own->host_size > sizeof(bfw_host))
        return FAIL(why, "it needs a newer host than this one; upgrade bfw");
    hook_copy_sized(&tables->plugin, own, sizeof tables->plugin);
    load_extension(&tables->plugin, BFW_EXT_PROBE, &tables->probe, sizeof tables->probe);
    load_extension(&tables->plugin, BFW_EXT_TURNS, &tables->turns, sizeof tables->turns);
    load_extension(&tables->plugin, BFW_EXT_LINE, &tables->line, sizeof tables->line);
    return true;
}

json_t *library_describe_metric(const bfw_plugin *table, const bfw_metric *metric)
{
    json_t *described =
        json_pack("{s:o, s:o, s:n, s:o}", "name", value_text(metric->name), "unit",
                  value_text(metric->unit), "better", "help", value_text(metric->help));
    bool has_flags = table->metric_size >= offsetof(bfw_metric, flags) + sizeof metric->flags;
    metric_traits_write(described, metric->better, has_flags ? metric->flags : 0);
    return described;
}

static json_t *describe_metrics(const bfw_plugin *table)
{
    json_t *metrics = json_array();
    for (const bfw_metric *metric = table->metrics; metric && metric->name;
         metric = (const bfw_metric *)((const char *)metric + table->metric_size))
        value_push(metrics, library_describe_metric(table, metric));
    return metrics;
}

static bool check_roles(const hook_tables *tables, failure *why)
{
    const bfw_plugin *table = &tables->plugin;
    const char *name = text_or(table->name, "");
    if (!*name || name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_")])
        return FAIL(why, "its name \"%s\" must be lower-case letters, digits, \"-\" and \"_\"",
                    name);
    if (!table->recognise != !table->read)
        return FAIL(why, "an importer needs both hooks, recognise and read");
    if (!table->run && !table->report && !table->read && !tables->probe.watch &&
        !tables->line.claim)
        return FAIL(why, "it has none of the hooks run, report and read, and is no probe");
    return true;
}

static bool check_names(const bfw_plugin *table, const json_t *params, failure *why)
{
    EACH_MEMBER (name, entry, params) {
        bool of_runners = value_get(common_params(), name) || text_equal(name, "runner");
        bool of_reporters = text_equal(name, "path") || text_equal(name, "reporter");
        if ((table->run && of_runners) || (table->report && of_reporters))
            return FAIL(why, "the parameter \"%s\" is reserved: bfw itself handles it", name);
    }
    return true;
}

json_t *library_describe(const hook_tables *tables, failure *why)
{
    const bfw_plugin *table = &tables->plugin;
    if (!check_roles(tables, why))
        return NULL;
    AUTO_JSON json_t *params = schema_from_table(table->params, table->param_size, why);
    if (!params || !check_names(table, params, why))
        return NULL;
    AUTO_JSON json_t *tools = value_parse(text_or(table->tools, "{}"));
    if (!json_is_object(tools)) {
        failure_set(why, "its `tools` is not a JSON object");
        return NULL;
    }
    json_t *hooks = json_object();
    for (hook_kind kind = HOOK_LOAD; kind < HOOK_COUNT; kind++)
        value_set(hooks, hook_name(kind), json_boolean(hook_find(tables, kind)));
    return json_pack("{s:o, s:o, s:o, s:o, s:O, s:o, s:o, s:O, s:b}", "name",
                     value_text(table->name), "version", value_text(text_or(table->version, "")),
                     "help", value_text(text_or(table->help, "")), "hooks", hooks, "params", params,
                     "metrics", describe_metrics(table), "inherit", value_words(table->inherit),
                     "tools", tools, "automatic", (tables->probe.flags & BFW_AUTOMATIC) != 0);
}
