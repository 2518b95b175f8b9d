/* The html reporter: one self-contained page with charts. */
#include "html/sections.h"

static int32_t report(const bfw_host *caller, const bfw_value *results)
{
    host = caller;
    FILE *out = output_open(host);
    page_write(out, results);
    return output_close(host, out);
}

const bfw_plugin *bfw_plugin_v1(void)
{
    static const bfw_plugin plugin = {
        BFW_PLUGIN_INIT,
        .name = "html",
        .version = "1",
        .help = "one self-contained page with charts",
        .check = option_without_data,
        .report = report,
    };
    return &plugin;
}
