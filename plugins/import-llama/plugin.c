/* The importer of llama.cpp's results. Apart from the runners, it loads without their libraries. */
#include "import.h"
#include "llama-rows/record.h"
#include "llama-rows/tools.h"

static const bfw_metric metrics[] = {
    LLAMA_BENCH_METRICS,
    LLAMA_OPS_METRICS,
    {"prefill_tok_s", "tok/s", BFW_HIGHER, "prompt tokens a second, for one client"},
    {"total_tok_s", "tok/s", BFW_HIGHER, "all output tokens over the batch's wall time"},
    {"batch_tok_s", "tok/s", BFW_HIGHER, "output tokens a second while all clients decode"},
    {"batch_prefill_tok_s", "tok/s", BFW_HIGHER, "prompt tokens a second, for all clients"},
    {"batch_combined_tok_s", "tok/s", BFW_HIGHER, "prompt and output tokens over the wall time"},
    {"peak_tok_s", "tok/s", BFW_HIGHER, "output tokens in one client's best second"},
    {"batch_peak_tok_s", "tok/s", BFW_HIGHER, "output tokens in the best second, for all clients"},
    {"ttft_ms", "ms", BFW_LOWER, "time to the first token"},
    {"ttfr_ms", "ms", BFW_LOWER, "time to the server's first event"},
    {"est_ppt_ms", "ms", BFW_LOWER, "llama-benchy's estimate of the time spent on the prompt"},
    {"prefill_s", "s", BFW_LOWER, "time spent on the prompts"},
    {"decode_s", "s", BFW_LOWER, "time spent on the outputs"},
    {"wall_s", "s", BFW_LOWER, "time spent on both"},
    {"rss_hwm_mib", "MiB", BFW_LOWER, "the most memory that the process held"},
    {"vram_delta_mib", "MiB", BFW_LOWER, "GPU memory that the process added"},
    {NULL},
};

const bfw_plugin *bfw_plugin_v1(void)
{
    static const bfw_plugin plugin = {
        BFW_PLUGIN_INIT,
        .name = "import-llama",
        .version = "1",
        .help = "what llama.cpp's benchmark programs and llama-benchy write",
        .metrics = metrics,
        .tools = llama_rows_tools,
        .recognise = llama_import_recognise,
        .read = llama_import_read,
        .list_revisions = llama_import_list_revisions,
        .arrange = llama_import_arrange,
    };
    return &plugin;
}
