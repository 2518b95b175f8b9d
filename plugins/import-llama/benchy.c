/* llama-benchy, which measures a server and prints a table like llama-bench's. */
#include "kit/kit.h"
#include "readings.h"

#include <math.h>
#include <string.h>

enum { DEFAULT_RUNS = 3 };

/* "ctx_" is the phase that fills the cache for the tests at that depth. */
static const char TEST[] = "^(?<name>ctx_(?:pp|tg)|pp(?<prompt>[0-9]{1,9})|tg[0-9]{1,9})"
                           "(?: ?@ ?d(?<depth>[0-9]{1,9}))?(?: ?\\(c(?<users>[0-9]{1,9})\\))?$";

/* The figures of a JSON entry, by the phase whose row has them in the table. */
static const struct {
    const char *phase, *key, *metric;
} JSON_FIGURES[] = {
    {"pp", "pp_throughput", "avg_ts"},
    {"pp", "pp_req_throughput", "request_ts"},
    {"pp", "ttfr", "ttfr_ms"},
    {"pp", "est_ppt", "est_ppt_ms"},
    {"pp", "e2e_ttft", "ttft_ms"},
    {"tg", "tg_throughput", "avg_ts"},
    {"tg", "tg_req_throughput", "request_ts"},
    {"tg", "peak_throughput", "batch_peak_tok_s"},
    {"tg", "peak_req_throughput", "peak_tok_s"},
};

void benchy_carry_prompt(const bfw_host *host, bfw_value *row, bfw_value *shared)
{
    const bfw_value *prompt =
        host->get(host->match(TEST, member_text(host, row, "test")), "prompt");
    if (!prompt)
        return;
    host->put(row, "prompt", prompt);
    host->put(shared, "prompt", prompt);
}

/* Gives the speeds the names of the server runners. With one client, the table has only one. */
static void name_speeds(reading *result, bool prefill, bool alone)
{
    bfw_figure *all = reading_find(result, "avg_ts"), *one = reading_find(result, "request_ts");
    const char *of_client = prefill ? "prefill_tok_s" : "tok_s";
    if (one)
        one->metric = of_client;
    all->metric = alone && !one ? of_client : prefill ? "batch_prefill_tok_s" : "batch_tok_s";
}

const char *benchy_record(const bfw_host *host, reading *result)
{
    const char *written = member_text(host, result->row, "test");
    const bfw_value *test = host->match(TEST, written);
    const bfw_figure *speed = reading_find(result, "avg_ts");
    if (!test)
        return host->format("\"%.40s\" is no test such as pp2048 or tg32", written);
    if (!speed || !(speed->value > 0))
        return host->format("%s has no speed", written);
    const char *name = text_at(host, test, "name");
    int64_t users = host->get(test, "users") ? host->integer(host->get(test, "users")) : 1;
    name_speeds(result, strstr(name, "pp") != NULL, users == 1);
    /* It divides by n for a deviation, where bfw divides by n - 1. */
    for (bfw_figure *figure = result->figures; figure->metric; figure++)
        figure->stddev *= sqrt(DEFAULT_RUNS / (DEFAULT_RUNS - 1.0));
    reading_assume_repetitions(result, DEFAULT_RUNS);

    bfw_value *labels = host->new_map();
    const bfw_value *prompt = host->get(result->row, "prompt");
    host->put(labels, "test", host->new_text(name));
    host->put(labels, "users", host->new_integer(users));
    host->put(labels, "depth", host->new_integer(host->integer(host->get(test, "depth"))));
    if (prompt && !text_begins(name, "ctx_"))
        host->put(labels, "prompt", host->new_integer(host->integer(prompt)));
    return reading_record(host, result, BENCHY_TOOL, labels,
                          (const char *[]){"test", "prompt", NULL});
}

static const char *add_json_figure(const bfw_host *host, reading *result, const char *metric,
                                   const bfw_value *given)
{
    const bfw_value *values = host->get(given, "values");
    double *samples = host->alloc((host->count(values) + 1) * sizeof *samples);
    bfw_figure figure = {metric, host->number(host->get(given, "mean")), .n = host->count(values),
                         .stddev = host->number(host->get(given, "std")),
                         .samples = host->count(values) ? samples : NULL};
    bool finite = isfinite(figure.value);
    EACH_ITEM (value, values)
        finite &= isfinite(samples[value_index] = host->number(value)) != 0;
    reading_add(result, figure);
    return finite ? NULL : "a mean or one of its values is no finite number";
}

/* The columns of the row that the table would have for this phase. */
static bfw_value *json_row(const bfw_host *host, const bfw_value *document, const bfw_value *entry,
                           const char *phase)
{
    const char *size = text_is(phase, "pp") ? "prompt_size" : "response_size";
    const char *name = host->integer(host->get(entry, "is_context_prefill_phase"))
                           ? host->format("ctx_%s", phase)
                           : host->format("%s%s", phase, member_text(host, entry, size));
    bfw_value *row = host->new_map();
    host->put(row, "model_type", host->get(document, "model"));
    host->put(row, "latency_mode", host->get(document, "latency_mode"));
    host->put(row, "prefix_caching", host->get(document, "prefix_caching_enabled"));
    host->put(row, "prompt_id", host->get(entry, "prompt_id"));
    host->put(row, "test_time", host->get(document, "timestamp"));
    host->put(row, "prompt", host->get(entry, "prompt_size"));
    host->put(row, "test",
              host->new_text(host->format("%s @ d%s (c%s)", name,
                                          member_text(host, entry, "context_size"),
                                          member_text(host, entry, "concurrency"))));
    return row;
}

const char *benchy_record_json(const bfw_host *host, const bfw_value *document,
                               const bfw_value *entry, const char *phase)
{
    reading result = {json_row(host, document, entry, phase)};
    const char *fault = NULL;
    for (size_t i = 0; i < LENGTH(JSON_FIGURES) && !fault; i++) {
        const bfw_value *given = host->get(entry, JSON_FIGURES[i].key);
        /* As in the table, one client's figures are given once. */
        bool repeated = strstr(JSON_FIGURES[i].key, "_req_") &&
                        host->integer(host->get(document, "max_concurrency")) == 1;
        if (given && !repeated && text_is(JSON_FIGURES[i].phase, phase))
            fault = add_json_figure(host, &result, JSON_FIGURES[i].metric, given);
    }
    return fault ? fault : benchy_record(host, &result);
}
