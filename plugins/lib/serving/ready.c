/* Waits for a server, and learns what it is. */
#include "kit/kit.h"
#include "serving/client.h"

#include <errno.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { ANSWER_LIMIT_S = 20, RUNNING_LOAD_LIMIT_S = 50 };
static const double RETRY_S = 0.02;

int serving_free_port(const bfw_host *host)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || bind(fd, (struct sockaddr *)&address, size) != 0 ||
        getsockname(fd, (struct sockaddr *)&address, &size) != 0)
        host->stop(host, BFW_FAILED, host->format("found no free port: %s", strerror(errno)));
    if (fd >= 0)
        close(fd);
    return ntohs(address.sin_port);
}

static int32_t get(client *c, const char *path, call *answer)
{
    *answer = (call){.path = path, .limit_s = ANSWER_LIMIT_S};
    return client_ask(c, answer);
}

static bool is_loading(const serving_server *server, const call *answer)
{
    return answer->status == 503 || (!answer->status && !server->running);
}

/* Some servers list their model while it loads, and others have no /health. */
static int32_t await_models(const bfw_host *host, client *c, serving_server *server, call *models)
{
    const bfw_background *background = host->extension(host, BFW_EXT_BACKGROUND);
    for (double began_s = seconds_now();;) {
        int32_t status = server->url ? get(c, "/health", models) : BFW_OK;
        server->load_s = seconds_now() - began_s;
        if (status == BFW_OK && models->status && models->status != 503)
            status = get(c, "/v1/models", models);
        if (status != BFW_OK || !is_loading(server, models))
            return status;
        if (server->running && server->load_s > RUNNING_LOAD_LIMIT_S)
            return host->stop(host, BFW_FAILED,
                              host->format("the server is not ready: %s", models->fault));
        if ((status = background->poll(host, server->running ? 25 * RETRY_S : RETRY_S)) != BFW_OK)
            return status;
    }
}

static int32_t choose_model(const bfw_host *host, serving_server *server, const call *models)
{
    const char *wanted = server->alias ? server->alias : server->model;
    const bfw_value *list = host->get(models->document, "data");
    if (models->status == 404 && server->model && !server->alias)
        return BFW_OK; /* the first request will tell */
    if (models->fault)
        return host->stop(host, BFW_FAILED, models->fault);
    if (!host->get(models->document, "object") && !list)
        return host->stop(host, BFW_FAILED,
                          host->format("%s/v1/models is no list of models, so this is not "
                                       "OpenAI's API; check the address",
                                       server->url));
    bfw_value *names = host->new_list();
    EACH_ITEM (entry, list) {
        const char *name = member_text(host, entry, "id");
        words_add(host, names, name, NULL);
        if (wanted ? text_is(name, wanted) || text_is(text_after(name, wanted), ":latest")
                   : host->count(list) == 1) {
            server->listed = entry;
            server->model = name;
            return BFW_OK;
        }
    }
    const char *listed = host->count(names) ? words_join(host, names, ", ") : "none";
    const char *fault = server->alias ? "is not the one that bfw started; run again"
                        : wanted      ? host->format("has no model \"%s\"; correct `model`", wanted)
                                      : "does not have exactly one model; set `model`";
    return host->stop(
        host, BFW_FAILED,
        host->format("the server at %s %s (it lists %.400s)", server->url, fault, listed));
}

/* Ollama loads a model at its first request. One without a prompt does nothing else. */
static int32_t load_into_ollama(const bfw_host *host, client *c, serving_server *server)
{
    bfw_value *body = host->new_map();
    host->put(body, "model", host->new_text(server->model));
    call loading = {.path = "/api/generate", .body = body};
    double began_s = seconds_now();
    int32_t status = client_ask(c, &loading);
    server->load_s += seconds_now() - began_s;
    return status; /* any fault comes again with the first request */
}

static int32_t identify(const bfw_host *host, client *c, serving_server *server)
{
    call answer;
    int32_t status = get(c, "/props", &answer);
    if (status != BFW_OK || host->get(answer.document, "default_generation_settings")) {
        server->props = answer.document;
        return status;
    }
    status = get(c, "/api/version", &answer);
    server->ollama = text_at(host, answer.document, "version");
    return server->ollama && !server->running ? load_into_ollama(host, c, server) : status;
}

int32_t serving_wait(const bfw_host *host, serving_server *server)
{
    client *c = client_open(host, server);
    call models = {0};
    int32_t status = await_models(host, c, server, &models);
    if (status == BFW_TIMEOUT)
        host->stop(host, status,
                   "the server was not ready within measure.timeout; see its log, and check that "
                   "it listens on the port that it was given");
    if (status == BFW_OK)
        status = choose_model(host, server, &models);
    if (status == BFW_OK)
        status = identify(host, c, server);
    client_close(c);
    return status;
}
