/* The runner for any server that speaks OpenAI's API. */
#include "kit/kit.h"
#include "openai-server/params.h"

#include <string.h>

static const bfw_param params[] = {
    {"command", BFW_COMMAND, 0, NULL, "starts the server; " PORT_MARK " becomes a free port"},
    {"args", BFW_COMMAND, 0, NULL, "more arguments; overlays append to them"},
    {"url", BFW_STRING, 0, NULL, "a server that is running already, with or without /v1"},
    {"model", BFW_STRING, 0, NULL, "its name on the server; default: the only one listed"},
    {"api", BFW_STRING, 0, NULL, "\"completions\" or \"chat\"; default: what works"},
    {"api_key", BFW_STRING, BFW_SECRET | BFW_NOT_IDENTITY, NULL, "sent as a bearer token"},
    {"body", BFW_MAP, 0, NULL, "more fields for each request"},
    SERVING_PARAMS,
    {0},
};

static const bfw_metric metrics[] = {SERVING_METRICS, {0}};
static const char *const inherit[] = {"*_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", NULL};

static void copy_members(const bfw_host *host, bfw_value *to, const bfw_value *from,
                         const char *const *keys)
{
    for (; *keys; keys++)
        if (host->get(from, *keys))
            host->put(to, *keys, host->get(from, *keys));
}

/* What a server says of itself, without what changes from one answer to the next. */
static const bfw_value *identity_of(const bfw_host *host, const serving_server *server)
{
    bfw_value *identity = host->new_map();
    copy_members(host, identity, server->listed,
                 (const char *const[]){"id", "owned_by", "root", "max_model_len", "meta", NULL});
    copy_members(host, identity, server->props,
                 (const char *const[]){"model_path", "build_info", "total_slots", NULL});
    copy_members(host, identity, host->get(server->props, "default_generation_settings"),
                 (const char *const[]){"n_ctx", NULL});
    if (server->ollama) { /* only there is `created` the model's date, and not the answer's */
        host->put(identity, "ollama", host->new_text(server->ollama));
        host->put(identity, "created", host->get(server->listed, "created"));
    }
    return identity;
}

/* `before` gets the variables, and may restart the server with them. */
static void warn_of_idle_params(const bfw_host *host)
{
    if (host->count(host->get(host->params, "env")) &&
        !host->count(host->get(host->params, "before")))
        host->warn(host, "`env` does not reach a server that is running already; give `command` in "
                         "place of `url`");
    if (host->count(host->get(host->params, "wrap")))
        host->warn(host, "`wrap` does not reach a server that is running already; give `command` "
                         "in place of `url`");
}

static int32_t describe_running(const bfw_host *host, serving_server *server)
{
    warn_of_idle_params(host);
    int32_t status = serving_wait(host, server);
    if (status != BFW_OK)
        return status;
    const bfw_value *identity = identity_of(host, server);
    host->fingerprint(host, "server", host->to_json(identity, 0));
    host->detail(host, "server", identity);
    host->detail(host, "note", host->new_text(SERVING_RUNNING_NOTE));
    return BFW_OK;
}

static int32_t describe(const bfw_host *host)
{
    serving_server server = params_server(host);
    int32_t status = serving_describe(host);
    if (status != BFW_OK || server.running)
        return status == BFW_OK ? describe_running(host, &server) : status;
    const char *const *argv = host->words(params_command(host));
    host->show_command(host, argv);
    return host->fingerprint_program(host, argv, NULL);
}

static const char *with_port(const bfw_host *host, const char *text, int port)
{
    for (const char *mark; (mark = strstr(text, PORT_MARK));)
        text = host->format("%.*s%d%s", (int)(mark - text), text, port, mark + strlen(PORT_MARK));
    return text;
}

static int32_t start(const bfw_host *host, const bfw_background *background, serving_server *server)
{
    int port = serving_free_port(host);
    if (!port)
        return BFW_FAILED;
    bfw_value *argv = host->new_list(), *env = host->new_list();
    EACH_ITEM (word, params_command(host))
        words_add(host, argv, with_port(host, host->text(word), port), NULL);
    const bfw_value *variables = host->get(host->context, "case_env");
    EACH_MEMBER (name, variables) {
        const char *setting = host->format("%s=%s", name, member_text(host, variables, name));
        if (strstr(setting, PORT_MARK))
            words_add(host, env, with_port(host, setting, port), NULL);
    }
    server->url = host->format("http://127.0.0.1:%d", port);
    return background->start(host, &(bfw_command){.size = sizeof(bfw_command),
                                                  .argv = host->words(argv),
                                                  .env = host->words(env)});
}

static int32_t run(const bfw_host *host)
{
    const bfw_background *background = host->extension(host, BFW_EXT_BACKGROUND);
    serving_server server = params_server(host);
    int32_t status = server.running ? BFW_OK : start(host, background, &server);
    if (status == BFW_OK)
        status = serving_wait(host, &server);
    if (status == BFW_OK)
        status = serving_measure(host, &server);
    if (server.running)
        return status;
    int32_t stopped = background->stop(host, NULL);
    return status == BFW_OK ? stopped : status;
}

const bfw_plugin *bfw_plugin_v1(void)
{
    static const bfw_plugin plugin = {
        BFW_PLUGIN_INIT,
        .name = "openai-server",
        .version = "1",
        .help = "measures any server with OpenAI's API, such as Ollama or vLLM, under N users",
        .params = params,
        .metrics = metrics,
        .inherit = inherit,
        .check = params_check,
        .describe = describe,
        .run = run,
    };
    return &plugin;
}
