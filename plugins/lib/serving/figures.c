#include "serving/figures.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FEWEST_FOR_P95 = 20 };

static double known(int64_t count)
{
    return count == UNKNOWN ? NAN : (double)count;
}

/* A part that is larger than its whole is no count to rely on. */
static double known_part(int64_t part, int64_t whole)
{
    return whole != UNKNOWN && part > whole ? NAN : known(part);
}

/* The tokens that came with the first event took no time that the client saw. Where the server
 * does not count them, their share of the text stands in, within what the counts allow. */
static double opening_tokens(const reply *got, double hidden, double unseen)
{
    double shown = (double)got->output_tokens - hidden;
    double share = round(shown * (double)got->opening_bytes / (double)got->bytes);
    double least = (double)got->opening_events;
    return got->opening_tokens > 0 ? (double)got->opening_tokens
                                   : hidden + fmin(fmax(share, least), least + unseen);
}

/* Reasoning that the server counts and does not send. It was over before the first event. */
static double hidden_tokens(const reply *got)
{
    bool fits = got->output_tokens - got->reasoning_tokens >= got->events;
    return fits && !got->thought ? (double)got->reasoning_tokens : 0;
}

static void add_output(const reply *got, totals *sum)
{
    /* Fewer tokens than events is no count to rely on. */
    double tokens = got->output_tokens >= got->events ? (double)got->output_tokens : NAN;
    double hidden = hidden_tokens(got), surplus = tokens - hidden - (double)got->events;
    double unseen = surplus - (got->stopped && surplus > 0); /* an end token has no text */
    sum->output_tokens += tokens;
    sum->unseen_tokens += unseen;
    sum->hidden_tokens += hidden;
    if (got->last_s == got->first_s)
        return;
    sum->decoded_tokens += tokens - opening_tokens(got, hidden, unseen);
    sum->decoding_s +=
        (surplus > 0 ? fmax(got->finished_s, got->last_s) : got->last_s) - got->first_s;
}

totals figures_add_up(const batch *b)
{
    totals sum = {0};
    for (size_t i = 0; i < b->count; i++) {
        const reply *got = &b->requests[i].reply;
        sum.prompt_tokens += known(got->prompt_tokens);
        sum.cached_tokens += known_part(got->cached_tokens, got->prompt_tokens);
        sum.waiting_s += got->first_s - got->sent_s;
        sum.pause_s = fmax(sum.pause_s, got->pause_s);
        if (got->drafted != UNKNOWN) {
            sum.drafted += (double)got->drafted;
            sum.accepted += known_part(got->accepted, got->drafted);
        }
        add_output(got, &sum);
    }
    return sum;
}

static int ascending(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

static double ttft_ms_at(const bfw_host *host, const batch *b, double quantile)
{
    double *times = host->alloc(b->count * sizeof *times);
    for (size_t i = 0; i < b->count; i++)
        times[i] = 1e3 * (b->requests[i].reply.first_s - b->requests[i].reply.sent_s);
    qsort(times, b->count, sizeof *times, ascending);
    double rank = quantile * (double)(b->count - 1);
    double below = times[(size_t)rank], above = times[(size_t)ceil(rank)];
    return below + (above - below) * (rank - floor(rank));
}

static bfw_figure figure(const char *metric, double value, const char *why_unknown,
                         const char *note)
{
    return (bfw_figure){.metric = metric,
                        .value = isfinite(value) ? value : NAN,
                        .note = isfinite(value) ? note : why_unknown};
}

static const char uncounted[] = "The server gave no token counts that fit its replies, so there is "
                                "no token rate.";

static bfw_figure prefill_figure(const session *s, const batch *b, const totals *sum)
{
    const char *name = "prefill_tok_s";
    if (sum->hidden_tokens > 0)
        return figure(name, NAN, "Hidden reasoning leaves the end of the prefill unknown.", NULL);
    if (!isnan(sum->cached_tokens) || isnan(sum->prompt_tokens))
        return figure(name, (sum->prompt_tokens - sum->cached_tokens) / sum->waiting_s, uncounted,
                      NULL);
    /* Without a depth the tags leave a cache nothing to find, but for the template. */
    return figure(name, b->load.depth ? NAN : sum->prompt_tokens / sum->waiting_s,
                  "The server does not say how much of a prompt it had cached, so at a depth the "
                  "tokens that it evaluated are unknown.",
                  s->prompts.template_tokens > PROMPTS_TAG_TOKENS
                      ? "The server does not say what it had cached, so prefill_tok_s counts its "
                        "chat template as evaluated."
                      : NULL);
}

static const bfw_figure *joined(const bfw_host *host, const bfw_figure *own, const bfw_figure *more)
{
    size_t first = 0, rest = 0;
    while (own[first].metric)
        first++;
    while (more[rest].metric)
        rest++;
    bfw_figure *all = host->alloc((first + rest + 1) * sizeof *all);
    memcpy(all, own, first * sizeof *all);
    memcpy(all + first, more, rest * sizeof *all);
    return all;
}

int32_t figures_record(const session *s, const batch *b, const bfw_value *settings)
{
    const bfw_host *host = s->host;
    const totals sum = figures_add_up(b);
    const double count = (double)b->count, wall_s = b->span.ended_s - b->span.began_s;
    const char *at_once = "Each reply came all at once, so its decoding could not be timed.";
    const char *elsewhere = s->server->running ? SERVING_RUNNING_NOTE : NULL;
    const bfw_figure figures[] = {
        figure("tok_s", sum.decoded_tokens / sum.decoding_s,
               isnan(sum.output_tokens) ? uncounted : at_once, elsewhere),
        figure("total_tok_s", sum.output_tokens / wall_s, uncounted, elsewhere),
        figure("ttft_ms", ttft_ms_at(host, b, 0.5), NULL, elsewhere),
        figure("ttft_p95_ms", count >= FEWEST_FOR_P95 ? ttft_ms_at(host, b, 0.95) : NAN,
               "ttft_p95_ms needs 20 requests in a series; raise `requests`.", NULL),
        prefill_figure(s, b, &sum),
        figure("pause_ms", sum.pause_s > 0 ? 1e3 * sum.pause_s : NAN, at_once, NULL),
        figure("load_s", s->server->running ? NAN : s->server->load_s,
               "bfw did not start the server, so there is no load_s.", NULL),
        figure("accept_pct", 100 * sum.accepted / sum.drafted,
               sum.drafted > 0 ? "The server gave no count of accepted tokens that fits its drafts."
                               : "accept_pct is empty where a server reported no drafts.",
               NULL),
        figure("prompt_tokens", sum.prompt_tokens / count, uncounted, NULL),
        figure("output_tokens", sum.output_tokens / count, uncounted, NULL),
        {0},
    };
    const bfw_figure *more = s->server->more;
    bfw_value *labels = host->new_map();
    host->put(labels, "users", host->new_integer(b->load.users));
    host->put(labels, "depth", host->new_integer(b->load.depth));
    return host->record(host, &(bfw_record){
                                  .size = sizeof(bfw_record),
                                  .figures = more ? joined(host, figures, more) : figures,
                                  .labels = labels,
                                  .settings = settings,
                                  .spans = &b->span,
                                  .span_count = 1,
                                  .tokens = isnan(sum.output_tokens) ? 0 : sum.output_tokens,
                                  .longer = "raise `requests` or `output`",
                              });
}
