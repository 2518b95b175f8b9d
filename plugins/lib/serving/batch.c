#include "serving/batch.h"

#include "kit/kit.h"

#include <time.h>

static const bfw_value *messages_of(const bfw_host *host, const char *text)
{
    bfw_value *messages = host->new_list(), *message = host->new_map();
    host->put(message, "role", host->new_text("user"));
    host->put(message, "content", host->new_text(text));
    host->push(messages, message);
    return messages;
}

call session_call(const session *s, const char *text, int64_t output)
{
    const bfw_host *host = s->host;
    bfw_value *body = host->new_map(), *options = host->new_map();
    host->put(options, "include_usage", host->new_bool(true));
    /* These two can count in every event, which tells the size of the first. */
    if (text_among(member_text(host, s->server->listed, "owned_by"),
                   (const char *const[]){"vllm", "sglang", NULL}))
        host->put(options, "continuous_usage_stats", host->new_bool(true));
    host->put(body, "model", host->new_text(s->server->model));
    host->put(body, "stream", host->new_bool(true));
    host->put(body, "stream_options", options);
    host->put(body, "max_tokens", host->new_integer(output));
    host->put(body, "temperature", host->get(host->params, "temperature"));
    host->put(body, "seed", host->new_integer(1));
    if (!s->refuses_ignore_eos)
        host->put(body, "ignore_eos", host->new_bool(true));
    map_merge(host, body, s->server->body);
    host->put(body, s->chat ? "messages" : "prompt",
              s->chat ? messages_of(host, text) : host->new_text(text));
    return (call){.path = s->chat ? "/v1/chat/completions" : "/v1/completions",
                  .body = body,
                  .streamed = true};
}

int32_t batch_plan(session *s, load asked, const batch *primed, batch *out)
{
    size_t count = (size_t)(asked.users * asked.requests);
    *out = (batch){asked, s->host->alloc(count * sizeof(request)), count};
    int32_t status = BFW_OK;
    for (size_t i = 0; i < count && status == BFW_OK; i++) {
        request *one = &out->requests[i];
        one->prefix = primed ? &primed->requests[i / (size_t)asked.requests].prompt : NULL;
        status = prompts_cut(&s->prompts, one->prefix, asked.prompt, &one->prompt);
    }
    return status;
}

static void send_request(const session *s, const batch *b, size_t index, bool keep_slots, call *out)
{
    const bfw_host *host = s->host;
    const request *one = &b->requests[index];
    size_t mark = host->mark();
    *out = session_call(
        s, host->format("%s%s", one->prefix ? one->prefix->text : "", one->prompt.text),
        b->load.output);
    if (keep_slots) {
        bfw_value *body = map_copy(host, out->body);
        host->put(body, "id_slot", host->new_integer((int64_t)index / b->load.requests));
        out->body = body;
    }
    client_send(s->client, out);
    host->release(mark);
}

static double cpu_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

int32_t batch_run(const session *s, batch *b, bool keep_slots)
{
    const bfw_host *host = s->host;
    size_t each = (size_t)b->load.requests;
    call *calls = host->alloc(b->count * sizeof *calls);
    double cpu_before_s = cpu_seconds();
    client_take_longest_absence_s(s->client);
    b->span.began_s = seconds_now();
    for (size_t first = 0; first < b->count; first += each)
        send_request(s, b, first, keep_slots, &calls[first]);

    for (size_t done = 0; done < b->count; done++) {
        call *ended;
        int32_t status = client_next(s->client, &ended);
        if (status != BFW_OK)
            return status;
        if (ended->fault)
            return host->stop(host, BFW_FAILED, ended->fault);
        size_t index = (size_t)(ended - calls);
        b->requests[index].reply = ended->reply;
        if (++index % each)
            send_request(s, b, index, keep_slots, &calls[index]);
    }
    b->span.ended_s = seconds_now();
    b->client_cpu_s = cpu_seconds() - cpu_before_s;
    b->client_absence_s = client_take_longest_absence_s(s->client);
    return BFW_OK;
}
