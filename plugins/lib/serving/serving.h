/*
 * Measuring a server that speaks OpenAI's API. A runner's `run` goes:
 *
 *   background->start()   unless the server is running already
 *   serving_wait()        then the runner may judge the log or `props`, and stop early
 *   serving_measure()
 *   background->stop()    whatever came before
 *
 * Both calls poll the background process, so they end when it does, at measure.timeout and at
 * Ctrl-C. They leave no connection open, and record a reason for every status but BFW_OK.
 * serving_measure() uses release(), so what `on_line` wants to keep by then belongs in a value.
 */
#ifndef SERVING_SERVING_H
#define SERVING_SERVING_H

#include <bfw/plugin.h>
#include <stdbool.h>

/* Rows for a runner's tables. */
// clang-format off
#define SERVING_PARAMS                                                                             \
    {"users", BFW_LIST, 0, "[1]", "concurrent clients; each number is a series"},                  \
    {"depths", BFW_LIST, 0, "[0]", "tokens already in each client's context; each is a series"},   \
    {"prompt", BFW_INT, 0, "512", "new tokens in each request"},                                   \
    {"output", BFW_INT, 0, "128", "tokens in each reply"},                                         \
    {"requests", BFW_INT, 0, "2", "requests of each client, one after the other"},                 \
    {"text", BFW_STRING, BFW_PATH, NULL, "a file of real text, from which prompts are cut"},       \
    {"temperature", BFW_INT | BFW_REAL, 0, "0", "of the sampling"}

#define SERVING_METRICS                                                                            \
    {"tok_s", "tok/s", BFW_HIGHER, "each user's decoding rate", BFW_SHOWN},                        \
    {"total_tok_s", "tok/s", BFW_HIGHER, "all output over the batch's time", BFW_SHOWN},           \
    {"ttft_ms", "ms", BFW_LOWER, "time to the first token, of the median request", BFW_SHOWN},     \
    {"ttft_p95_ms", "ms", BFW_LOWER, "its 95th percentile, from 20 requests on"},                  \
    {"prefill_tok_s", "tok/s", BFW_HIGHER, "evaluated prompt tokens over that time"},              \
    {"pause_ms", "ms", BFW_LOWER, "the longest silence inside a reply"},                           \
    {"load_s", "s", BFW_LOWER, "time from the server's start until it was ready"},                 \
    {"accept_pct", "%", BFW_HIGHER, "drafted tokens that were accepted", BFW_SHOWN},               \
    {"prompt_tokens", "tok", BFW_NEUTRAL, "a request's mean length, with the depth"},              \
    {"output_tokens", "tok", BFW_NEUTRAL, "a reply's mean length"}
// clang-format on

#define SERVING_RUNNING_NOTE                                                                       \
    "bfw did not start this server: the machine shown is the client's, and the model's placement " \
    "is unknown. A verdict is about these server processes, and a restart alone can explain a "    \
    "difference of about 6%."

typedef struct serving_server {
    /* From the runner. */
    const char *url;   /* "http://127.0.0.1:8080". It may be NULL until an `on_line` sets it. */
    bool running;      /* bfw did not start it, so it outlives the run */
    const char *alias; /* if given, the server must list a model of this name, or is a stranger */
    const char *model; /* NULL: the only one listed */
    const char *api;   /* "completions", "chat", or NULL for what works */
    const char *api_key;
    const bfw_value *body;    /* more fields for each request, or NULL */
    const bfw_figure *more;   /* further figures for each record, or NULL */
    const char *draft_remedy; /* if given, a run that drafts nothing is invalid, and says this */

    /* From serving_wait(). */
    double load_s;
    const bfw_value *listed; /* the model's entry in /v1/models, or NULL */
    const bfw_value *props;  /* llama-server's /props, or NULL */
    const char *ollama;      /* Ollama's version, or NULL */
} serving_server;

/* From check and from describe: they look at the load, and fingerprint the text. */
int32_t serving_check(const bfw_host *);
int32_t serving_describe(const bfw_host *);

/* What the load needs of a server: slots, and tokens in each, with a margin. */
int64_t serving_most_users(const bfw_host *);
int64_t serving_most_tokens(const bfw_host *);

/* The largest of `depths`, and that with a prompt and a reply. */
int64_t serving_most_depth(const bfw_host *);
int64_t serving_longest_request(const bfw_host *);

/* A port of 127.0.0.1 on which nothing listens now; 0, with a reason recorded, on failure. */
int serving_free_port(const bfw_host *);

/* Waits until the server is ready, and asks what it is. `load_s` counts from this call. */
int32_t serving_wait(const bfw_host *, serving_server *);

/* Warms the server, and records a series for each of `users` and `depths`. It checks the load
 * against the slots and the context that the server states. */
int32_t serving_measure(const bfw_host *, const serving_server *);

#endif
