/* The importer of llama.cpp's results. Apart from the runners, it loads without their libraries. */
#include "import.h"
#include "llama-rows/record.h"
#include "llama-rows/tools.h"

static const bfw_metric metrics[] = {LLAMA_BENCH_METRICS, LLAMA_OPS_METRICS, {NULL}};

const bfw_plugin *bfw_plugin_v1(void)
{
    static const bfw_plugin plugin = {
        BFW_PLUGIN_INIT,
        .name = "import-llama",
        .version = "1",
        .help = "what llama-bench and test-backend-ops write, in any of their formats",
        .metrics = metrics,
        .tools = llama_rows_tools,
        .recognise = llama_import_recognise,
        .read = llama_import_read,
        .list_revisions = llama_import_list_revisions,
        .arrange = llama_import_arrange,
    };
    return &plugin;
}
