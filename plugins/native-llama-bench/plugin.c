/* The runner for llama.cpp's programs on this machine. */
#include "native/native.h"

#include "llama-rows/tools.h"
#include "llama/runner.h"
#include "llama/turns.h"

#include <string.h>

static const bfw_param params[] = {LLAMA_PARAMS, {NULL}};

static int32_t check(const bfw_host *host)
{
    return llama_check(host, &native_launcher);
}

static int32_t describe(const bfw_host *host)
{
    return llama_describe(host, &native_launcher);
}

static int32_t prepare(const bfw_host *host)
{
    return llama_prepare(host, &native_launcher);
}

static int32_t run(const bfw_host *host)
{
    return llama_run(host, &native_launcher);
}

static int32_t take_turns(const bfw_host *host, const bfw_value *cases, const bfw_value *order,
                          bfw_end_turn end_turn)
{
    return turns_run(host, &native_launcher, cases, order, end_turn);
}

static const void *extension(const char *id)
{
    static const bfw_turns turns = {sizeof turns, turns_can_share, take_turns};
    return strcmp(id, BFW_EXT_TURNS) == 0 ? &turns : NULL;
}

const bfw_plugin *bfw_plugin_v1(void)
{
    static const bfw_plugin plugin = {
        BFW_PLUGIN_INIT,
        .name = "native-llama-bench",
        .version = LLAMA_RUNNER_VERSION,
        .help = "llama.cpp's llama-bench and test-backend-ops, on this machine",
        .params = params,
        .metrics = llama_metrics,
        .inherit = native_inherit,
        .tools = llama_rows_tools,
        .check = check,
        .describe = describe,
        .prepare = prepare,
        .run = run,
        .extension = extension,
    };
    return &plugin;
}
