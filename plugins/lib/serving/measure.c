/* One run against a server that is ready: find what works, warm it, and measure each series. */
#include "kit/kit.h"
#include "serving/checks.h"
#include "serving/figures.h"

#include <string.h>

enum { WARM_OUTPUT = 8 };

/* Tries the APIs that the user has left open. `answer` is that of the one that works. */
static int32_t choose_api(session *s, const char *text, call *answer)
{
    const char *api = s->server->api, *first_fault = NULL;
    /* Ollama applies the chat template in either API, but only its chat shows the thinking. */
    s->chat = api ? text_is(api, "chat") : s->server->ollama != NULL;
    for (;;) {
        *answer = session_call(s, text, 1);
        int32_t status = client_ask(s->client, answer);
        if (status != BFW_OK || !answer->fault)
            return status;
        bool refused = answer->status >= 400 && answer->status != 401;
        if (refused && !s->refuses_ignore_eos && strstr(answer->fault, "ignore_eos")) {
            s->refuses_ignore_eos = true;
        } else if (refused && !api && !first_fault) {
            first_fault = answer->fault;
            s->chat = !s->chat;
        } else {
            return s->host->stop(s->host, BFW_FAILED,
                                 first_fault && answer->status == 404 ? first_fault
                                                                      : answer->fault);
        }
    }
}

/* A server that tokenizes needs one sample, which shows what its template adds. */
static int32_t calibrate(session *s)
{
    const char *samples[PROMPTS_SAMPLES];
    int64_t tokens[PROMPTS_SAMPLES];
    int count = s->prompts.server_tokenizes ? 1 : PROMPTS_SAMPLES;
    for (int i = 0; i < count; i++) {
        samples[i] = prompts_sample(&s->prompts, i);
        call answer = session_call(s, samples[i], 1);
        int32_t status = i ? client_ask(s->client, &answer) : choose_api(s, samples[i], &answer);
        if (status != BFW_OK)
            return status;
        if (answer.fault)
            return s->host->stop(s->host, BFW_FAILED, answer.fault);
        tokens[i] = answer.reply.prompt_tokens;
    }
    return prompts_calibrate(&s->prompts, samples, tokens, count);
}

/* Ollama tells the context and the placement of a model once it is loaded. */
static int32_t ask_ollama(session *s, bfw_value *settings)
{
    const bfw_host *host = s->host;
    call loaded = {.path = "/api/ps"};
    int32_t status = client_ask(s->client, &loaded);
    EACH_ITEM (model, host->get(loaded.document, "models"))
        if (text_is(text_at(host, model, "name"), s->server->model)) {
            s->context = host->integer(host->get(model, "context_length"));
            host->put(settings, "size_vram", host->get(model, "size_vram"));
        }
    return status;
}

static int32_t read_capacity(session *s, bfw_value *settings)
{
    const bfw_host *host = s->host;
    const bfw_value *props = s->server->props;
    s->slots = host->integer(host->get(props, "total_slots"));
    s->context =
        host->integer(props ? host->get(host->get(props, "default_generation_settings"), "n_ctx")
                            : host->get(s->server->listed, "max_model_len"));
    int32_t status = s->server->ollama ? ask_ollama(s, settings) : BFW_OK;
    host->put(settings, "api", host->new_text(s->chat ? "chat" : "completions"));
    if (s->slots)
        host->put(settings, "slots", host->new_integer(s->slots));
    if (s->context)
        host->put(settings, "context", host->new_integer(s->context));
    return status == BFW_OK ? checks_context(s, serving_longest_request(host)) : status;
}

static int32_t run_checked(session *s, load asked, const batch *primed, bool keep_slots, batch *out)
{
    int32_t status = batch_plan(s, asked, primed, out);
    if (status == BFW_OK)
        status = batch_run(s, out, keep_slots);
    return status == BFW_OK ? checks_prompts(s, out) : status;
}

static int32_t warm(session *s)
{
    load asked = load_at(s->host, 0);
    asked = (load){.users = 1,
                   .prompt = asked.prompt,
                   .output = asked.output < WARM_OUTPUT ? asked.output : WARM_OUTPUT,
                   .requests = 1};
    batch b;
    int32_t status = run_checked(s, asked, NULL, false, &b);
    if (status == BFW_OK)
        prompts_refine(&s->prompts, &b.requests->prompt, b.requests->reply.prompt_tokens);
    return status;
}

/* Users would race to fill a shared prefix, so each gets its own, in a phase before the batch. */
static int32_t prime(session *s, load asked, bool keep_slots, batch *out)
{
    load priming = {.users = asked.users, .prompt = asked.depth, .output = 1, .requests = 1};
    int32_t status = run_checked(s, priming, NULL, keep_slots, out);
    for (size_t i = 0; i < out->count && status == BFW_OK; i++)
        if (out->requests[i].reply.prompt_tokens != UNKNOWN)
            out->requests[i].prompt.tokens = out->requests[i].reply.prompt_tokens;
    return status;
}

/* Where llama-server's slots share one cache, each token reads it up to the last cell in use, so
 * what earlier batches left in idle slots would slow this one. The first pass frees those cells,
 * and the second moves its own few tokens to the front. */
static int32_t empty_slots(session *s)
{
    const bfw_host *host = s->host;
    int32_t status = BFW_OK;
    for (int64_t i = 0; s->slots > 1 && i < 2 * s->slots && status == BFW_OK; i++) {
        call brief = session_call(s, prompts_sample(&s->prompts, 0), 1);
        bfw_value *body = map_copy(host, brief.body);
        host->put(body, "id_slot", host->new_integer(i % s->slots));
        host->put(body, "cache_prompt", host->new_bool(false));
        brief.body = body;
        status = client_ask(s->client, &brief);
        if (status == BFW_OK && brief.fault)
            status = host->stop(host, BFW_FAILED, brief.fault);
    }
    return status;
}

static int32_t measure_series(session *s, load asked, const bfw_value *settings, double *drafted)
{
    /* Left to itself, llama-server may give a user the slot that holds another's depth. */
    bool keep_slots = asked.depth && asked.users <= s->slots;
    batch primed, measured;
    int32_t status = asked.depth ? prime(s, asked, keep_slots, &primed) : BFW_OK;
    if (status == BFW_OK)
        status = run_checked(s, asked, asked.depth ? &primed : NULL, keep_slots, &measured);
    if (status == BFW_OK)
        status = checks_replies(s, &measured);
    if (status != BFW_OK)
        return status;
    *drafted += figures_add_up(&measured).drafted;
    return figures_record(s, &measured, settings);
}

/* For the report's heading. A runner that gives the server an alias names the model itself. */
static void detail_server(const bfw_host *host, const serving_server *server)
{
    const char *engine = server->props    ? "llama-server"
                         : server->ollama ? "Ollama"
                                          : text_at(host, server->listed, "owned_by"),
               *build = server->props ? text_at(host, server->props, "build_info") : server->ollama,
               *model = server->model ? server->model : text_at(host, server->listed, "id");
    host->detail(host, "engine", engine ? host->new_text(engine) : NULL);
    host->detail(host, "build", build ? host->new_text(build) : NULL);
    if (model && !server->alias) {
        host->detail(host, "model", host->new_text(model));
        host->detail(host, "weights_bytes", host->get(host->get(server->listed, "meta"), "size"));
    }
    load asked = load_largest(host);
    bfw_value *lengths = host->new_list();
    words_add(host, lengths, host->format("prompts of %lld tokens", (long long)asked.prompt),
              host->format("replies of %lld tokens", (long long)asked.output));
    host->detail(host, "load", lengths);
}

int32_t serving_measure(const bfw_host *host, const serving_server *server)
{
    session s = {.host = host, .server = server, .client = client_open(host, server)};
    bfw_value *settings = host->new_map();
    double drafted = 0;
    detail_server(host, server);
    int32_t status = prompts_open(host, s.client, server, &s.prompts);
    if (status == BFW_OK)
        status = calibrate(&s);
    if (status == BFW_OK)
        status = read_capacity(&s, settings);
    if (status == BFW_OK)
        status = warm(&s);
    for (size_t i = 0; i < load_count(host) && status == BFW_OK; i++) {
        size_t mark = host->mark();
        if (i || server->running)
            status = empty_slots(&s);
        if (status == BFW_OK)
            status = measure_series(&s, load_at(host, i), settings, &drafted);
        host->release(mark);
    }
    client_close(s.client);
    if (status == BFW_OK && server->draft_remedy && drafted == 0)
        return host->stop(host, BFW_INVALID, server->draft_remedy);
    return status;
}
