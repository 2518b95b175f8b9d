#include "openai-server/params.h"

#include "kit/kit.h"

#include <string.h>

/* Fields of a request on which the figures rest. */
static const char *const reserved_fields[] = {
    "model", "prompt",  "messages",   "stream",      "stream_options",        "echo",
    "n",     "best_of", "max_tokens", "temperature", "max_completion_tokens", "n_predict",
    NULL,
};

/* The address without the API's own path, which users copy along. NULL if it is no address. */
static const char *base_of(const bfw_host *host, const char *url)
{
    const char *pattern = "(?i)\\A\\s*(https?://[^/?#@\\s]+(?:/[^?#\\s]*?)?\?)"
                          "(?:/v1(?:/models|(?:/chat)?/completions)?)?/*\\s*\\z";
    return url ? text_at(host, host->match(pattern, url), "1") : NULL;
}

/* A key that is read from a file may end in a line feed. */
static const char *key_of(const bfw_host *host, const char *key)
{
    return text_at(host, host->match("\\A\\s*([!-~]+)\\s*\\z", key), "1");
}

serving_server params_server(const bfw_host *host)
{
    const char *url = text_at(host, host->params, "url");
    return (serving_server){.url = base_of(host, url),
                            .running = url != NULL,
                            .model = text_at(host, host->params, "model"),
                            .api = text_at(host, host->params, "api"),
                            .api_key = key_of(host, member_text(host, host->params, "api_key")),
                            .body = host->get(host->params, "body")};
}

const bfw_value *params_command(const bfw_host *host)
{
    bfw_value *words = host->new_list();
    words_extend(host, words, host->words(host->get(host->params, "command")));
    words_extend(host, words, host->words(host->get(host->params, "args")));
    return words;
}

static bool names_port(const bfw_host *host, const bfw_value *value)
{
    return value && strstr(host->to_json(value, 0), PORT_MARK);
}

static int32_t check_place(const bfw_host *host, const serving_server *server)
{
    const bfw_value *command = params_command(host);
    if (server->running && host->count(command))
        return host->refuse(host, "url",
                            "give `command` to start a server or `url` for a running "
                            "one, but not both");
    if (server->running && !server->url)
        return host->refuse(host, "url",
                            "`url` must look like http://localhost:8080/v1, with no "
                            "query or password; a key goes in `api_key`");
    if (!server->running && !host->count(host->get(host->params, "command")))
        return host->refuse(host, "command",
                            "give `command` to start a server, or `url` for a running one");
    if (!server->running && !names_port(host, command) &&
        !names_port(host, host->get(host->params, "env")))
        return host->refuse(host, "command",
                            "put " PORT_MARK " where the server takes its port, in "
                            "`command` or `env`; bfw fills in a free one");
    return BFW_OK;
}

int32_t params_check(const bfw_host *host)
{
    serving_server server = params_server(host);
    if (server.api && !text_among(server.api, (const char *const[]){"completions", "chat", NULL}))
        return host->refuse(host, "api", "`api` must be \"completions\" or \"chat\"");
    if (*member_text(host, host->params, "api_key") && !server.api_key)
        return host->refuse(host, "api_key",
                            "`api_key` must be one word of ASCII, without \"Bearer\"");
    EACH_MEMBER (key, server.body)
        if (text_among(key, reserved_fields))
            return host->refuse(host, "body",
                                host->format("`body` cannot set \"%s\", on which the figures rest; "
                                             "use the runner's own parameters",
                                             key));
    int32_t status = check_place(host, &server);
    return status == BFW_OK ? serving_check(host) : status;
}
