#include "serving/client.h"

#include "kit/kit.h"

#include <curl/curl.h>
#include <math.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/queue.h>
#include <unistd.h>

enum { CONNECT_LIMIT_S = 10, MAX_CONNECTIONS = 1024, MAX_READY = 64, KEPT_HEAD = 2048 };
static const double POLL_PERIOD_S = 0.05;

typedef struct transfer {
    LIST_ENTRY(transfer) link;
    client *client;
    call *call;
    CURL *curl;
    stream stream;
    heap_text body; /* a document, or the head of a stream */
    size_t received;
    uint64_t turn;
    double sent_s, arrived_s;
    char error[CURL_ERROR_SIZE];
} transfer;

struct client {
    const bfw_host *host;
    const serving_server *server;
    const bfw_background *background;
    CURLM *multi;
    struct curl_slist *headers;
    LIST_HEAD(, transfer) transfers;
    struct sigaction on_broken_pipe;
    int epoll;
    uint64_t turn;
    double timer_due_s, poll_due_s, looked_s, longest_absence_s;
};

/* With epoll a token costs the same for any number of users; curl_multi_poll() visits them all. */
static int on_socket(CURL *curl, curl_socket_t socket, int what, void *user, void *unused)
{
    (void)curl, (void)unused;
    const client *c = user;
    struct epoll_event wanted = {
        .events = (what & CURL_POLL_IN ? EPOLLIN : 0) | (what & CURL_POLL_OUT ? EPOLLOUT : 0),
        .data.fd = socket,
    };
    /* A server may hold its first token back until its headers are acknowledged, for 40 ms. */
    if (what == CURL_POLL_IN)
        setsockopt(socket, IPPROTO_TCP, TCP_QUICKACK, &(int){1}, sizeof(int));
    epoll_ctl(c->epoll, EPOLL_CTL_DEL, socket, NULL);
    return what == CURL_POLL_REMOVE ? 0 : epoll_ctl(c->epoll, EPOLL_CTL_ADD, socket, &wanted);
}

static int on_timer(CURLM *multi, long wait_ms, void *user)
{
    (void)multi;
    ((client *)user)->timer_due_s = wait_ms < 0 ? INFINITY : seconds_now() + (double)wait_ms / 1e3;
    return 0;
}

static size_t on_data(char *data, size_t size, size_t count, void *user)
{
    transfer *t = user;
    const bfw_host *host = t->client->host;
    size_t length = size * count;
    if (t->turn != t->client->turn) { /* events that were read together arrived together */
        t->turn = t->client->turn;
        t->arrived_s = seconds_now();
    }
    if (!t->received)
        curl_easy_getinfo(t->curl, CURLINFO_RESPONSE_CODE, &t->call->status);
    if ((t->received += length) > (size_t)CLIENT_MAX_REPLY_MIB << 20) {
        t->stream.fault =
            host->format("the server sent a reply of more than %d MiB", CLIENT_MAX_REPLY_MIB);
        return 0;
    }
    if (!t->call->streamed || t->body.length < KEPT_HEAD)
        heap_text_append(&t->body, data, length);
    if (t->call->streamed && t->call->status == 200)
        stream_feed(host, &t->stream, data, length, t->arrived_s);
    return t->stream.fault ? 0 : length;
}

client *client_open(const bfw_host *host, const serving_server *server)
{
    client *c = host->alloc(sizeof *c);
    *c = (client){.host = host,
                  .server = server,
                  .background = host->extension(host, BFW_EXT_BACKGROUND),
                  .multi = curl_multi_init(),
                  .epoll = epoll_create1(EPOLL_CLOEXEC),
                  .timer_due_s = INFINITY};
    /* Once, where libcurl would do it around every token. */
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, &c->on_broken_pipe);
    c->headers = curl_slist_append(NULL, "Content-Type: application/json");
    c->headers = curl_slist_append(c->headers, "Expect:"); /* would cost a round trip */
    if (server->api_key)
        c->headers = curl_slist_append(c->headers,
                                       host->format("Authorization: Bearer %s", server->api_key));
    curl_multi_setopt(c->multi, CURLMOPT_MAXCONNECTS, (long)MAX_CONNECTIONS);
    curl_multi_setopt(c->multi, CURLMOPT_SOCKETFUNCTION, on_socket);
    curl_multi_setopt(c->multi, CURLMOPT_SOCKETDATA, c);
    curl_multi_setopt(c->multi, CURLMOPT_TIMERFUNCTION, on_timer);
    curl_multi_setopt(c->multi, CURLMOPT_TIMERDATA, c);
    return c;
}

static void discard(transfer *t)
{
    LIST_REMOVE(t, link);
    curl_multi_remove_handle(t->client->multi, t->curl);
    curl_easy_cleanup(t->curl);
    stream_free(&t->stream);
    free(t->body.data);
    free(t);
}

void client_close(client *c)
{
    for (transfer *t = LIST_FIRST(&c->transfers), *next; t; t = next) {
        next = LIST_NEXT(t, link);
        discard(t);
    }
    curl_multi_cleanup(c->multi);
    curl_slist_free_all(c->headers);
    close(c->epoll);
    sigaction(SIGPIPE, &c->on_broken_pipe, NULL);
}

static void act(client *c, curl_socket_t socket, int events)
{
    int running;
    c->turn++;
    curl_multi_socket_action(c->multi, socket, events, &running);
}

void client_send(client *c, call *asked)
{
    const bfw_host *host = c->host;
    transfer *t = malloc(sizeof *t);
    CURL *curl = curl_easy_init();
    if (!t || !curl)
        abort();
    *t = (transfer){.client = c, .call = asked, .curl = curl, .stream = stream_start()};
    LIST_INSERT_HEAD(&c->transfers, t, link);

    size_t mark = host->mark();
    curl_easy_setopt(curl, CURLOPT_URL, host->format("%s%s", c->server->url, asked->path));
    if (asked->body) { /* without its size, libcurl refuses a body of more than 8 MB */
        const char *body = host->to_json(asked->body, 0);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)strlen(body));
        curl_easy_setopt(curl, CURLOPT_COPYPOSTFIELDS, body);
    }
    host->release(mark);
    curl_easy_setopt(curl, CURLOPT_PROXY, ""); /* whatever the environment says */
    curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1); /* no multiplexing */
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, c->headers);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "bfw");
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_LIMIT_S);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)(asked->limit_s * 1e3));
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, t->error);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_data);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, t);
    curl_easy_setopt(curl, CURLOPT_PRIVATE, t);
    curl_multi_add_handle(c->multi, curl);
    t->sent_s = seconds_now();
    act(c, CURL_SOCKET_TIMEOUT, 0);
}

static const char *refusal(const transfer *t, const char *said)
{
    const bfw_host *host = t->client->host;
    const serving_server *server = t->client->server;
    long status = t->call->status;
    const char *answer =
        host->format("%s%s answered %ld (%s)", server->url, t->call->path, status, said);
    char *target = NULL;
    curl_easy_getinfo(t->curl, CURLINFO_REDIRECT_URL, &target);
    if (target)
        return host->format("%s%s redirects to %.200s, and bfw contacts only the address that it "
                            "was given; correct `url`",
                            server->url, t->call->path, target);
    if (status == 401 || status == 403)
        return host->format("%s: %s",
                            server->api_key ? "the server refuses the `api_key`"
                                            : "the server wants a key; set `api_key`",
                            answer);
    return status == 404 ? host->format("%s; check the address, `model` and `api`", answer)
                         : answer;
}

static const char *fault_of(transfer *t, CURLcode code)
{
    const bfw_host *host = t->client->host;
    const char *url = t->client->server->url, *body = t->body.data ? t->body.data : "";
    const char *error = *t->error ? t->error : curl_easy_strerror(code);
    if (t->stream.fault)
        return t->stream.fault;
    if (!t->call->status)
        return host->format("no answer from %s (%s); check the address, and that the server runs",
                            url, error);
    if (t->call->status != 200)
        return refusal(t, stream_error_message(host, body));
    if (code != CURLE_OK)
        return host->format("the connection to %s broke in mid-reply (%s); see the server's log",
                            url, error);
    if (!t->call->streamed)
        return NULL;
    stream_end(host, &t->stream, t->arrived_s);
    if (t->stream.fault && strchr("{<", *body))
        return host->format("%s%s did not stream its reply, but sent: %s", url, t->call->path,
                            stream_error_message(host, body));
    return t->stream.fault;
}

/* Some servers quote the key that they refuse. */
static const char *without_key(const client *c, const char *fault)
{
    const char *key = c->server->api_key, *found = fault && key ? strstr(fault, key) : NULL;
    return found && *key ? c->host->format("%.*s***%s", (int)(found - fault), fault,
                                           without_key(c, found + strlen(key)))
                         : fault;
}

static call *conclude(transfer *t, CURLcode code)
{
    call *ended = t->call;
    double connected_s = 0, secured_s = 0;
    curl_easy_getinfo(t->curl, CURLINFO_RESPONSE_CODE, &ended->status);
    curl_easy_getinfo(t->curl, CURLINFO_CONNECT_TIME, &connected_s);
    curl_easy_getinfo(t->curl, CURLINFO_APPCONNECT_TIME, &secured_s);
    ended->fault = without_key(t->client, fault_of(t, code));
    ended->reply = t->stream.reply;
    ended->reply.sent_s = t->sent_s + fmax(connected_s, secured_s);
    bool has_document = !ended->fault && !ended->streamed && t->body.data;
    ended->document = has_document ? t->client->host->parse_json(t->body.data) : NULL;
    discard(t);
    return ended;
}

static void take_turn(client *c)
{
    struct epoll_event ready[MAX_READY];
    double wait_s = fmax(0, fmin(c->timer_due_s, c->poll_due_s) - seconds_now());
    int count = epoll_wait(c->epoll, ready, MAX_READY, (int)ceil(wait_s * 1e3));
    double now_s = seconds_now();
    c->longest_absence_s = fmax(c->longest_absence_s, now_s - c->looked_s - wait_s);
    c->looked_s = now_s;
    for (int i = 0; i < count; i++)
        act(c, ready[i].data.fd,
            (ready[i].events & EPOLLOUT ? CURL_CSELECT_OUT : 0) |
                (ready[i].events & ~EPOLLOUT ? CURL_CSELECT_IN : 0));
    if (now_s >= c->timer_due_s) {
        c->timer_due_s = INFINITY;
        act(c, CURL_SOCKET_TIMEOUT, 0);
    }
}

int32_t client_next(client *c, call **ended)
{
    for (;; take_turn(c)) {
        if (seconds_now() >= c->poll_due_s) {
            int32_t status = c->background->poll(c->host, 0);
            if (status != BFW_OK)
                return status;
            c->poll_due_s = seconds_now() + POLL_PERIOD_S;
        }
        int left;
        const CURLMsg *done = curl_multi_info_read(c->multi, &left);
        if (done) {
            void *t = NULL;
            curl_easy_getinfo(done->easy_handle, CURLINFO_PRIVATE, &t);
            *ended = conclude(t, done->data.result);
            return BFW_OK;
        }
    }
}

int32_t client_ask(client *c, call *asked)
{
    client_send(c, asked);
    return client_next(c, &asked);
}

double client_take_longest_absence_s(client *c)
{
    double longest_s = c->longest_absence_s;
    c->longest_absence_s = 0;
    c->looked_s = seconds_now();
    return longest_s;
}
