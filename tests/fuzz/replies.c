/* A server's replies, through a whole run to its figures. This file stands in for the client. */
#include "harness.h"
#include "serving/client.h"

#include <math.h>

/* The input has a part for each, after the one for all streams. An empty part is a 404. */
static const char *const paths[] = {"/v1/models", "/props", "/tokenize", "/api/version", "/api/ps"};

static struct client {
    const bfw_host *host;
    const bfw_input *input;
    call *sent[2];
    size_t count;
} only;

client *client_open(const bfw_host *host, const serving_server *server)
{
    (void)server;
    only.host = host;
    only.count = 0;
    return &only;
}

void client_close(client *c)
{
    (void)c;
}

double client_take_longest_absence_s(client *c)
{
    (void)c;
    return 0;
}

static void answer_stream(const client *c, call *asked)
{
    const char *text = harness_part(c->host, c->input, 0);
    stream s = stream_start();
    double now_s = 0;
    for (size_t length; (length = strnlen(text, 32)); text += length)
        stream_feed(c->host, &s, text, length, now_s += 0.01);
    stream_end(c->host, &s, now_s);
    stream_free(&s);
    asked->reply = s.reply;
    asked->fault = s.fault;
}

void client_send(client *c, call *asked)
{
    c->sent[c->count++] = asked;
}

int32_t client_next(client *c, call **ended)
{
    call *asked = *ended = c->sent[--c->count];
    const char *text = "";
    for (size_t i = 0; i < LENGTH(paths); i++)
        if (text_equal(asked->path, paths[i]))
            text = harness_part(c->host, c->input, i + 1);
    asked->status = *text || asked->streamed ? 200 : 404;
    asked->fault = *text ? NULL : "no such path";
    asked->document = c->host->parse_json(text);
    if (asked->streamed)
        answer_stream(c, asked);
    return BFW_OK;
}

int32_t client_ask(client *c, call *asked)
{
    client_send(c, asked);
    return client_next(c, &asked);
}

static int32_t check_record(const bfw_host *host, const bfw_record *given)
{
    (void)host;
    for (const bfw_figure *figure = given->figures; figure->metric; figure++)
        if (figure->value < 0 || isinf(figure->value) ||
            (text_ends(figure->metric, "_pct") && figure->value > 100))
            abort();
    return BFW_OK;
}

static int32_t measure(const bfw_host *real, const bfw_input *input)
{
    bfw_host host = *real;
    host.record = check_record;
    only = (client){.input = input};
    serving_server server = {.url = "the server"};
    if (serving_wait(&host, &server) == BFW_OK)
        serving_measure(&host, &server);
    return BFW_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *subject =
        text_format("{\"params\": {\"users\": [2], \"depths\": [%d], \"prompt\": 8, \"output\": 2,"
                    " \"requests\": 1}}",
                    size % 2 ? 8 : 0);
    harness_read(measure, subject, data, size);
    return 0;
}
