/* The runner for any program. */
#include "command/hyperfine.h"
#include "program/program.h"

static const bfw_metric metrics[] = {PROGRAM_METRICS, {0}};

static int32_t check(const bfw_host *h)
{
    return program_check(h, metrics);
}

static int32_t run(const bfw_host *h)
{
    return program_run(h, NULL);
}

const bfw_plugin *bfw_plugin_v1(void)
{
    static const bfw_plugin plugin = {
        BFW_PLUGIN_INIT,
        .name = "command",
        .version = "1",
        .help = "runs any program, times it, and reads figures from its output",
        .params = program_params,
        .metrics = metrics,
        .inherit = program_inherit,
        .check = check,
        .describe = program_describe,
        .run = run,
        .tools = hyperfine_tools,
        .recognise = hyperfine_recognise,
        .read = hyperfine_read,
    };
    return &plugin;
}
