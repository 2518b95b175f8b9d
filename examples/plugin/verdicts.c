/* A reporter: one line of JSON for each comparison, to feed a script or a chat hook. */
#include <bfw/plugin.h>

#include <string.h>

static const bfw_param params[] = {
    {"only", BFW_STRING, 0, NULL, "print only this verdict, such as \"slower\""},
    {0},
};

static int32_t write_line(const bfw_host *host, const bfw_value *comparison)
{
    static const char *const keys[] = {"baseline", "variant", "speedup", "verdict", NULL};
    bfw_value *summary = host->new_map();
    for (const char *const *key = keys; *key; key++)
        host->put(summary, *key, host->get(comparison, *key));
    /* Names are the user's text: to_json() escapes them. */
    const char *line = host->format("%s\n", host->to_json(summary, 0));
    return host->write(host, line, strlen(line));
}

static int32_t report(const bfw_host *host, const bfw_value *results)
{
    const char *only = host->text(host->get(host->params, "only"));
    const bfw_value *comparisons = host->get(host->get(results, "report"), "comparisons");
    int32_t status = BFW_OK;
    for (size_t i = 0; i < host->count(comparisons) && status == BFW_OK; i++) {
        const bfw_value *comparison = host->at(comparisons, i);
        const char *verdict = host->text(host->get(comparison, "verdict"));
        if (!only || (verdict && strcmp(verdict, only) == 0))
            status = write_line(host, comparison);
    }
    return status;
}

const bfw_plugin *bfw_plugin_v1(void)
{
    static const bfw_plugin plugin = {
        BFW_PLUGIN_INIT,  .name = "verdicts",
        .version = "1",   .help = "one line of JSON for each comparison",
        .params = params, .report = report,
    };
    return &plugin;
}
