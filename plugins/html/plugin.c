/* The html reporter: one self-contained page with charts. */
#include "html/sections.h"

#include <stdlib.h>

static int32_t report(const bfw_host *caller, const bfw_value *results)
{
    host = caller;
    char *page = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&page, &length);
    if (out)
        page_write(out, results);
    int32_t status = out && fclose(out) == 0
                         ? host->write(host, page, length)
                         : host->stop(host, BFW_FAILED, "out of memory while making the page");
    free(page);
    return status;
}

const bfw_plugin *bfw_plugin_v1(void)
{
    static const bfw_plugin plugin = {
        BFW_PLUGIN_INIT,  .name = "html",
        .version = "1",   .help = "one self-contained page with charts",
        .report = report,
    };
    return &plugin;
}
