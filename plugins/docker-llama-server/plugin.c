/* The runner for llama-server in a container. */
#include "docker/launcher.h"

#include "kit/kit.h"
#include "llama-server/runner.h"

static const bfw_param params[] = {SERVER_PARAMS, DOCKER_PARAMS, {NULL}};

static int32_t check(const bfw_host *host)
{
    const char *options = words_join(host, host->get(host->params, "docker_args"), " ");
    if (host->match("(^| )--net(work)?[ =]none( |$)", options))
        return host->refuse(host, "docker_args",
                            "nobody could reach a server with --network none; leave it out");
    return server_check(host, &docker_launcher);
}

static int32_t describe(const bfw_host *host)
{
    return server_describe(host, &docker_launcher);
}

static int32_t prepare(const bfw_host *host)
{
    return server_prepare(host, &docker_launcher);
}

static int32_t run(const bfw_host *host)
{
    return server_run(host, &docker_launcher);
}

const bfw_plugin *bfw_plugin_v1(void)
{
    static const bfw_plugin plugin = {
        BFW_PLUGIN_INIT,
        .name = "docker-llama-server",
        .version = SERVER_RUNNER_VERSION,
        .help = "llama.cpp's llama-server, in a container",
        .params = params,
        .metrics = server_metrics,
        .inherit = llama_inherit,
        .check = check,
        .describe = describe,
        .prepare = prepare,
        .run = run,
    };
    return &plugin;
}
