/* The runner for llama-server on this machine. */
#include "native/native.h"

#include "llama-server/runner.h"

static const bfw_param params[] = {SERVER_PARAMS, {NULL}};

static int32_t check(const bfw_host *host)
{
    return server_check(host, &native_launcher);
}

static int32_t describe(const bfw_host *host)
{
    return server_describe(host, &native_launcher);
}

static int32_t prepare(const bfw_host *host)
{
    return server_prepare(host, &native_launcher);
}

static int32_t run(const bfw_host *host)
{
    return server_run(host, &native_launcher);
}

const bfw_plugin *bfw_plugin_v1(void)
{
    static const bfw_plugin plugin = {
        BFW_PLUGIN_INIT,
        .name = "native-llama-server",
        .version = SERVER_RUNNER_VERSION,
        .help = "llama.cpp's llama-server, on this machine",
        .params = params,
        .metrics = server_metrics,
        .inherit = native_inherit,
        .check = check,
        .describe = describe,
        .prepare = prepare,
        .run = run,
    };
    return &plugin;
}
