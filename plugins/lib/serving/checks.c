#include "serving/checks.h"

#include "serving/figures.h"

#include <inttypes.h>
#include <math.h>

/* Caches keep whole blocks, so the end of a prefix may be evaluated again. */
enum { CACHE_BLOCK = 32 };

static const char *context_remedy(const session *s)
{
    return s->server->ollama  ? "raise OLLAMA_CONTEXT_LENGTH"
           : s->server->props ? "raise -c, which the slots divide among them"
                              : "give the server a larger context";
}

int32_t checks_context(const session *s, int64_t tokens)
{
    if (!s->context || tokens <= s->context)
        return BFW_OK;
    return s->host->stop(s->host, BFW_INVALID,
                         s->host->format("a request needs %" PRId64 " tokens, and the server's "
                                         "context holds %" PRId64
                                         "; %s, or lower `depths`, `prompt` or `output`",
                                         tokens, s->context, context_remedy(s)));
}

/* Each of these returns what is wrong with a request, or NULL. */
static const char *cut_prompt(const session *s, const request *one)
{
    bool exact = prompts_are_exact(&s->prompts);
    double sent = (double)one->prompt.tokens;
    double least = exact ? sent - 2 : 0.7 * sent - PROMPTS_TAG_TOKENS;
    /* Where the context has room to spare, a low count shows only a poor estimate. */
    bool has_room = !exact && (double)s->context > 4 * sent;
    if (one->reply.prompt_tokens == UNKNOWN || (double)one->reply.prompt_tokens >= least ||
        has_room)
        return NULL;
    return s->host->format("the server cut a prompt of %s%.0f tokens to %" PRId64
                           "; %s, or lower `depths` or `prompt`",
                           exact ? "" : "about ", sent, one->reply.prompt_tokens,
                           context_remedy(s));
}

static const char *wrong_cache(const session *s, const request *one)
{
    int64_t cached = one->reply.cached_tokens, depth = one->prefix ? one->prefix->tokens : 0;
    int64_t template = s->prompts.template_tokens;
    if (cached > depth + template + PROMPTS_TAG_TOKENS)
        return s->host->format("the server took %" PRId64 " tokens of a prompt from its cache, "
                               "where only %" PRId64 " were primed; restart it, or turn its cache "
                               "off",
                               cached, depth);
    if (cached != UNKNOWN && (cached < depth - template - CACHE_BLOCK || cached < depth / 2))
        return s->host->format("the server kept only %" PRId64 " of the %" PRId64 " tokens of a "
                               "user's depth in its cache; turn its prompt cache on, with a slot "
                               "for each user, or measure a longer `prompt` in place of a depth",
                               cached, depth);
    return NULL;
}

int32_t checks_prompts(const session *s, const batch *b)
{
    int32_t status = BFW_OK;
    for (size_t i = 0; i < b->count && status == BFW_OK; i++) {
        const request *one = &b->requests[i];
        const char *fault = cut_prompt(s, one);
        if (fault || (fault = wrong_cache(s, one)))
            return s->host->stop(s->host, BFW_INVALID, fault);
        status = checks_context(s, one->reply.prompt_tokens + one->reply.output_tokens);
    }
    return status;
}

/* The most users whose replies were under way at one moment. */
static int64_t most_at_once(const batch *b)
{
    int64_t most = 0;
    for (size_t i = 0; i < b->count && most < b->load.users; i++) {
        double moment_s = b->requests[i].reply.first_s;
        int64_t count = 0;
        for (size_t j = 0; j < b->count; j++)
            count +=
                b->requests[j].reply.first_s <= moment_s && moment_s <= b->requests[j].reply.last_s;
        most = count > most ? count : most;
    }
    return most;
}

static void warn_of_queue(const session *s, const batch *b, const totals *sum)
{
    int64_t users = b->load.users;
    int64_t served = s->slots && s->slots < users ? s->slots
                     : sum->decoding_s > 0        ? most_at_once(b)
                                                  : users;
    const char *remedy = s->slots >= users   ? "raise `output`, so that the replies overlap"
                         : s->server->ollama ? "raise OLLAMA_NUM_PARALLEL"
                                             : "give the server a slot for each user";
    if (served < users)
        s->host->warn(s->host,
                      s->host->format("the server answered at most %" PRId64 " of %" PRId64
                                      " users at once while the others were queued, so ttft_ms "
                                      "includes the wait and tok_s is that of fewer users; %s",
                                      served, users, remedy));
}

/* The texts hold no figure that varies, so that reports show each once. */
static void warn_of_lengths(const session *s, const batch *b, const totals *sum)
{
    const bfw_host *host = s->host;
    double count = (double)b->count, output = (double)b->load.output;
    double asked = (double)(b->load.depth + b->load.prompt);
    if (isnan(sum->output_tokens) || isnan(sum->prompt_tokens))
        host->warn(host, "the server gave no usable token counts, so there is no token rate, and "
                         "the lengths of prompts and replies are unchecked; it must send `usage` "
                         "in a stream");
    if (fabs(sum->output_tokens - count * output) > 0)
        host->warn(host,
                   host->format("replies were %s than the %.0f tokens asked for, as "
                                "output_tokens shows; the server does not obey %s",
                                sum->output_tokens < count * output ? "shorter" : "longer", output,
                                sum->output_tokens < count * output
                                    ? "ignore_eos, or its context is full"
                                    : "max_tokens"));
    if (fabs(sum->prompt_tokens / count - asked) > 0.1 * asked)
        host->warn(host, host->format("prompts were more than 10%% off the %.0f tokens asked for, "
                                      "as prompt_tokens shows, because %s",
                                      asked,
                                      prompts_are_exact(&s->prompts)
                                          ? "a prompt's tag and the server's template need more"
                                          : "the server cannot tokenize for bfw, or cut them"));
    if (b->load.depth && isnan(sum->cached_tokens))
        host->warn(host, "the server does not report its cache, so at a depth ttft_ms may include "
                         "reading the whole context again");
}

static void warn_of_timing(const session *s, const batch *b, const totals *sum)
{
    const bfw_host *host = s->host;
    double wall_s = b->span.ended_s - b->span.began_s;
    if (sum->unseen_tokens > 0.01 * sum->output_tokens)
        host->warn(host, "the server sent several tokens in one event, or tokens without text, so "
                         "tok_s may rest on an estimate of the first event's size; a longer "
                         "`output` makes that matter less");
    if (sum->unseen_tokens > 0.25 * sum->output_tokens)
        host->warn(host, "over a quarter of the tokens had no event of their own; if they are "
                         "reasoning that the server hides, tok_s is too high, so have it sent");
    if (sum->hidden_tokens > 0)
        host->warn(host, "the server hides its reasoning, so ttft_ms includes it and tok_s is that "
                         "of the answer alone; have it sent");
    if (b->load.output > 1 &&
        (sum->decoded_tokens < 0.5 * (sum->output_tokens - sum->hidden_tokens - (double)b->count) ||
         sum->decoding_s < 0.005 * (double)b->count))
        host->warn(host, "replies arrived in bursts too short to time well; raise `output`, and "
                         "turn off the buffering of any proxy in front of the server");
    if (b->client_cpu_s > 0.7 * wall_s || b->client_absence_s > fmax(0.25, 0.05 * wall_s))
        host->warn(host, "bfw's client could not keep up with the server, so the times include "
                         "its own delay; leave it a free core, or use fewer `users`");
    if (sum->drafted > 0 && (s->server->running || s->prompts.used > s->prompts.text.length))
        host->warn(host,
                   "the server drafts tokens and may read some passages more than once, which "
                   "flatters a drafter that remembers text; give a longer `text`, and let "
                   "bfw start the server");
}

int32_t checks_replies(const session *s, const batch *b)
{
    for (size_t i = 0; i < b->count; i++)
        if (!b->requests[i].reply.events)
            return s->host->stop(s->host, BFW_FAILED,
                                 "a reply had no text, so it has no first token to time; try the "
                                 "other `api`, a larger `output` or a shorter prompt");
    totals sum = figures_add_up(b);
    warn_of_queue(s, b, &sum);
    warn_of_lengths(s, b, &sum);
    warn_of_timing(s, b, &sum);
    return BFW_OK;
}
