#include "host/library.h"

#include "base/schema.h"
#include "host/common_params.h"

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

bool library_load(const char *path, bfw_plugin *table, failure *why)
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
    *table = (bfw_plugin){0};
    memcpy(table, own, own->size < sizeof *table ? own->size : sizeof *table);
    return true;
}

const char *library_direction(uint64_t better)
{
    return better == BFW_HIGHER ? "higher" : better == BFW_LOWER ? "lower" : NULL;
}

json_t *library_describe_metric(const bfw_metric *metric)
{
    return json_pack(
        "{s:o, s:o, s:o, s:o}", "name", value_text(metric->name), "unit", value_text(metric->unit),
        "better", value_text(library_direction(metric->better)), "help", value_text(metric->help));
}

static json_t *describe_metrics(const bfw_plugin *table)
{
    json_t *metrics = json_array();
    for (const bfw_metric *metric = table->metrics; metric && metric->name;
         metric = (const bfw_metric *)((const char *)metric + table->metric_size))
        value_push(metrics, library_describe_metric(metric));
    return metrics;
}

static bool check_roles(const bfw_plugin *table, failure *why)
{
    const char *name = text_or(table->name, "");
    if (!*name || name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_")])
        return FAIL(why, "its name \"%s\" must be lower-case letters, digits, \"-\" and \"_\"",
                    name);
    if (!table->recognise != !table->read)
        return FAIL(why, "an importer needs both hooks, recognise and read");
    if (!table->run && !table->report && !table->read)
        return FAIL(why, "it has none of the hooks run, report and read");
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

json_t *library_describe(const bfw_plugin *table, failure *why)
{
    if (!check_roles(table, why))
        return NULL;
    AUTO_JSON json_t *params = schema_from_table(table->params, table->param_size, why);
    if (!params || !check_names(table, params, why))
        return NULL;
    AUTO_JSON json_t *tools = value_parse(text_or(table->tools, "{}"));
    if (!json_is_object(tools)) {
        failure_set(why, "its `tools` is not a JSON object");
        return NULL;
    }
    json_t *hooks =
        json_pack("{s:b, s:b, s:b, s:b, s:b, s:b, s:b, s:b, s:b}", "check", !!table->check,
                  "describe", !!table->describe, "prepare", !!table->prepare, "run", !!table->run,
                  "report", !!table->report, "recognise", !!table->recognise, "read", !!table->read,
                  "list_revisions", !!table->list_revisions, "arrange", !!table->arrange);
    return json_pack("{s:o, s:o, s:o, s:o, s:O, s:o, s:o, s:O}", "name", value_text(table->name),
                     "version", value_text(text_or(table->version, "")), "help",
                     value_text(text_or(table->help, "")), "hooks", hooks, "params", params,
                     "metrics", describe_metrics(table), "inherit", value_words(table->inherit),
                     "tools", tools);
}
