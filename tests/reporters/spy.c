/* A reporter that prints what reporters are given, for an oracle to lay out. */
#include <bfw/plugin.h>
#include <string.h>

static int32_t report(const bfw_host *host, const bfw_value *results)
{
    const char *json = host->to_json(results, 0);
    return host->write(host, json, strlen(json));
}

const bfw_plugin *bfw_plugin_v1(void)
{
    static const bfw_plugin plugin = {BFW_PLUGIN_INIT, .name = "spy", .version = "1",
                                      .help = "the results value as JSON", .report = report};
    return &plugin;
}
