#include "serving/stream.h"

#include "kit/kit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COUNT = 1 << 30, MAX_MESSAGE = 300 };

void heap_text_append(heap_text *to, const char *data, size_t length)
{
    if (to->length + length >= to->room) {
        to->room = 2 * (to->length + length) + 1;
        if (!(to->data = realloc(to->data, to->room)))
            abort();
    }
    memcpy(to->data + to->length, data, length);
    to->data[to->length += length] = '\0';
}

stream stream_start(void)
{
    return (stream){.reply = {.prompt_tokens = UNKNOWN,
                              .cached_tokens = UNKNOWN,
                              .output_tokens = UNKNOWN,
                              .opening_tokens = UNKNOWN,
                              .drafted = UNKNOWN,
                              .accepted = UNKNOWN}};
}

const char *stream_error_message(const bfw_host *host, const char *text)
{
    const bfw_value *document = host->parse_json(text), *error = host->get(document, "error");
    const char *message = text_at(host, error ? error : document, "message");
    if (!message)
        message = host->type(error) == BFW_STRING ? host->text(error) : text;
    return text_swap(host, text_swap(host, host->format("%.*s", MAX_MESSAGE, message), '\n', ' '),
                     '\r', ' ');
}

/* Leaves `count` as it is unless the member is a count of at least `least`. */
static void read_count(const bfw_host *host, const bfw_value *map, const char *key, int least,
                       int64_t *count)
{
    double value = host->number(host->get(map, key));
    if (value >= least && value <= MAX_COUNT)
        *count = (int64_t)value;
}

/* Ollama sends a usage of zeros until the last event, so a length of 0 is no answer. */
static void read_counts(const bfw_host *host, const bfw_value *event, reply *got)
{
    const bfw_value *usage = host->get(event, "usage"), *timings = host->get(event, "timings");
    if (!usage && !timings)
        return;
    int64_t evaluated = UNKNOWN;
    read_count(host, timings, "prompt_n", 1, &evaluated);
    read_count(host, timings, "cache_n", 0, &got->cached_tokens);
    read_count(host, timings, "predicted_n", 1, &got->output_tokens);
    read_count(host, timings, "draft_n", 1, &got->drafted);
    read_count(host, timings, "draft_n_accepted", 0, &got->accepted);
    read_count(host, usage, "prompt_tokens", 1, &got->prompt_tokens);
    read_count(host, usage, "completion_tokens", 1, &got->output_tokens);
    read_count(host, host->get(usage, "prompt_tokens_details"), "cached_tokens", 0,
               &got->cached_tokens);
    read_count(host, host->get(usage, "completion_tokens_details"), "reasoning_tokens", 0,
               &got->reasoning_tokens);
    if (evaluated != UNKNOWN && got->prompt_tokens >= evaluated)
        got->cached_tokens = got->prompt_tokens - evaluated;
}

/* `text` gets the text, if one field has all of it. */
static size_t text_size(const bfw_host *host, const bfw_value *choice, const char **text,
                        reply *got)
{
    const bfw_value *delta = host->get(choice, "delta");
    const char *thought = member_text(host, delta, "reasoning_content");
    const char *const parts[] = {member_text(host, choice, "text"),
                                 member_text(host, delta, "content"),
                                 *thought ? thought : member_text(host, delta, "reasoning")};
    size_t size = strlen(parts[0]) + strlen(parts[1]) + strlen(parts[2]);
    got->thought |= *parts[2] || strstr(parts[0], "think>") || strstr(parts[1], "think>");
    EACH_ITEM (call, host->get(delta, "tool_calls"))
        size += 1 + strlen(member_text(host, host->get(call, "function"), "arguments"));
    for (size_t i = 0; i < 3 && size; i++)
        if (strlen(parts[i]) == size)
            *text = parts[i];
    return size;
}

/* The bytes at `text` that stand for themselves in a JSON string. */
static size_t plain_size(const char *text)
{
    size_t size = 0;
    while (text[size] >= ' ' && text[size] <= '~' && text[size] != '"' && text[size] != '\\')
        size++;
    return size;
}

/* Most events differ from the one before only in their text, and comparing them costs a fraction
 * of parsing. Without any escape in the event, a text that occurs once is sure to be the field's.
 */
static void learn_pattern(const bfw_host *host, stream *s, const char *text)
{
    const char *event = s->event.data, *quoted = host->format("\"%s\"", text);
    const char *found = strstr(event, quoted), *rest = found ? found + 1 + strlen(text) : NULL;
    if (!found || strstr(found + 1, quoted) || strchr(event, '\\'))
        return;
    s->gap = (size_t)(found + 1 - event);
    s->pattern.length = 0;
    heap_text_append(&s->pattern, event, s->gap);
    heap_text_append(&s->pattern, rest, strlen(rest));
}

/* 0 unless the event is the pattern with a plain text in its gap. */
static size_t text_size_by_pattern(const stream *s)
{
    if (!s->pattern.length || strncmp(s->event.data, s->pattern.data, s->gap) != 0)
        return 0;
    size_t size = plain_size(s->event.data + s->gap);
    return text_is(s->event.data + s->gap + size, s->pattern.data + s->gap) ? size : 0;
}

static void count_text(reply *got, size_t size, double now_s)
{
    if (got->events++ == 0)
        got->first_s = got->last_s = now_s;
    got->pause_s = fmax(got->pause_s, now_s - got->last_s);
    got->last_s = now_s;
    got->bytes += (int64_t)size;
    if (now_s == got->first_s) {
        got->opening_events = got->events;
        got->opening_bytes = got->bytes;
        got->opening_tokens = got->output_tokens;
    }
}

/* Returns what is wrong with the event, or NULL. */
static const char *read_json(const bfw_host *host, stream *s, double now_s)
{
    reply *got = &s->reply;
    const bfw_value *event = host->parse_json(s->event.data);
    if (host->type(event) != BFW_MAP)
        return "the server sent an event that is no JSON object";
    if (host->get(event, "error") || text_is(text_at(host, event, "object"), "error"))
        return "the server reported an error in mid-reply";
    read_counts(host, event, got);
    const bfw_value *choice = host->at(host->get(event, "choices"), 0);
    const char *text = NULL;
    size_t size = text_size(host, choice, &text, got);
    if (size)
        count_text(got, size, now_s);
    if (text)
        learn_pattern(host, s, text);

    const char *finish = member_text(host, choice, "finish_reason");
    if (!*finish || got->finished)
        return NULL;
    got->finished = true;
    got->finished_s = now_s;
    got->stopped = !text_is(finish, "length");
    return text_among(finish, (const char *const[]){"length", "stop", "tool_calls", NULL})
               ? NULL
               : "the server broke a reply off";
}

/* A model may write a NUL, which the JSON parser refuses. Only the size of text matters here. */
static void replace_nuls(char *text)
{
    for (; (text = strstr(text, "\\u0000")); text += 6)
        text[5] = '1';
}

static void end_event(const bfw_host *host, stream *s, double now_s)
{
    char *text = s->event.length ? s->event.data : NULL;
    const char *fault = s->is_error ? "the server reported an error in mid-reply" : NULL;
    size_t size = text && !fault ? text_size_by_pattern(s) : 0;
    if (size) {
        count_text(&s->reply, size, now_s);
    } else if (!fault && text && !text_begins(text, "[DONE]") && text[strspn(text, " \n")]) {
        size_t mark = host->mark();
        replace_nuls(text);
        fault = read_json(host, s, now_s);
        host->release(mark);
    }
    if (fault)
        s->fault = host->format("%s: %s", fault, stream_error_message(host, text ? text : ""));
    s->event.length = 0;
}

static const char *field(const char *line, const char *name)
{
    const char *value = text_after(line, name);
    return value && *value == ' ' ? value + 1 : value;
}

static void end_line(const bfw_host *host, stream *s, double now_s)
{
    if (s->line.length && s->line.data[s->line.length - 1] == '\r')
        s->line.data[--s->line.length] = '\0';
    if (!s->line.length) {
        end_event(host, s, now_s);
        return;
    }
    const char *line = s->line.data, *value = field(line, "data:");
    /* Older llama-servers put an error in a field of that name. */
    if (!value && ((value = field(line, "error:")) || text_is(field(line, "event:"), "error")))
        s->is_error = true;
    if (value) {
        heap_text_append(&s->event, value, strlen(value));
        heap_text_append(&s->event, "\n", 1);
    }
    s->line.length = 0;
}

void stream_feed(const bfw_host *host, stream *s, const char *data, size_t length, double now_s)
{
    for (const char *end = data + length; data < end && !s->fault;) {
        const char *line_end = memchr(data, '\n', (size_t)(end - data));
        size_t part = (size_t)((line_end ? line_end : end) - data);
        if (s->event.length + s->line.length + part > (size_t)STREAM_MAX_EVENT_MIB << 20) {
            s->fault = host->format("the server sent a line or an event of more than %d MiB",
                                    STREAM_MAX_EVENT_MIB);
            return;
        }
        heap_text_append(&s->line, data, part);
        if (!line_end)
            return;
        end_line(host, s, now_s);
        data = line_end + 1;
    }
}

void stream_end(const bfw_host *host, stream *s, double now_s)
{
    stream_feed(host, s, "\n\n", 2, now_s);
    if (!s->fault && !s->reply.finished)
        s->fault = "a reply ended without a finish_reason, so the server's engine may have died; "
                   "see its log";
}

void stream_free(stream *s)
{
    free(s->line.data);
    free(s->event.data);
    free(s->pattern.data);
}
