/* The html reporter: one self-contained page with charts. */
#include "html/sections.h"

static int32_t report(const bfw_host *caller, const bfw_value *results)
{
    host = caller;
    FILE *out = output_open(host);
    page_write(out, results);
    return output_close(host, out);
}

static int32_t check(const bfw_host *given)
{
    return option_declare(given, (report_traits){.shows_notes = true});
}

const bfw_plugin *bfw_plugin_v1(void)
{
    static const bfw_plugin plugin = {
        BFW_PLUGIN_INIT, .name = "html",
        .version = "1",  .help = "one self-contained page with charts",
        .check = check,  .report = report,
    };
    return &plugin;
}
