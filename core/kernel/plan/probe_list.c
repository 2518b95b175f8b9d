#include "plan/probe_list.h"

#include "base/schema.h"
#include "host/catalog.h"

/* The host makes these from any probe's counters. */
static const json_t *energy_metrics(void)
{
    static json_t *metrics;
    if (!metrics)
        metrics = value_parse(
            "[{\"name\": \"energy_j\", \"unit\": \"J\", \"better\": \"lower\"},"
            " {\"name\": \"power_w\", \"unit\": \"W\", \"better\": \"lower\", \"shown\": true},"
            " {\"name\": \"tok_j\", \"unit\": \"tok/J\", \"better\": \"higher\", \"shown\": "
            "true}]");
    return metrics;
}

/* Returns false with the cause alone, which the caller gives a place. */
static bool add_probe(probe_list *out, plugin *probe, const json_t *given, failure *why)
{
    const char *culprit;
    json_t *params = schema_apply(plugin_schema(probe), given, "parameter", &culprit, why);
    if (!params)
        return false;
    APPEND(out->items, out->count, (planned_probe){probe, params});
    AUTO_REPLY hook_reply reply = plugin_call(probe, &(hook_call){HOOK_CHECK, params});
    /* A crash comes again when it is to watch, and is mentioned then. */
    return reply.status == BFW_OK || reply.status == BFW_SKIPPED || reply.died ||
           FAIL(why, "%s", reply.reason);
}

static bool add_named(probe_list *out, const json_t *item, failure *why)
{
    const char *name = text_or(json_string_value(item), value_get_text(item, "probe"));
    if (!name)
        return FAIL(
            why, "a probe is a name, or a group such as { probe = \"meter\"; command = \"...\"; }");
    plugin *probe = catalog_find(name, HOOK_WATCH, why);
    AUTO_JSON json_t *given = value_copy_map(item);
    json_object_del(given, "probe");
    return probe &&
           (add_probe(out, probe, given, why) || FAIL(why, "the probe %s: %s", name, why->text));
}

static void add_automatic(probe_list *out)
{
    AUTO_FREE plugin **found = catalog_probes();
    AUTO_JSON json_t *nothing = json_object();
    failure needs_settings;
    for (plugin **probe = found; *probe; probe++)
        if (value_get_flag(plugin_description(*probe), "automatic"))
            add_probe(out, *probe, nothing, &needs_settings);
}

bool probe_list_read(probe_list *out, const json_t *setting, const config *file, failure *why)
{
    AUTO_JSON json_t *items = value_as_list(setting);
    EACH_ITEM (item, items) {
        if (text_equal(json_string_value(item), "auto"))
            add_automatic(out);
        else if (!text_equal(json_string_value(item), "none") && !add_named(out, item, why))
            return config_refuse(file, "measure", "probes", why, "%s", why->text);
    }
    return true;
}

const json_t *probe_list_metric(const probe_list *probes, const char *name)
{
    EACH_OF (const planned_probe, probe, probes->items, probes->count) {
        const json_t *found = plugin_metric(probe->plugin, energy_metrics(), name);
        if (found)
            return found;
    }
    return NULL;
}

void probe_list_add_names(const probe_list *probes, json_t *names)
{
    EACH_OF (const planned_probe, probe, probes->items, probes->count)
        plugin_add_metric_names(probe->plugin, energy_metrics(), names);
}

void probe_list_free(probe_list *probes)
{
    EACH_OF (planned_probe, probe, probes->items, probes->count)
        json_decref(probe->params);
    free(probes->items);
}
