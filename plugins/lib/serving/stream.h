/* Reads a streamed completion: server-sent events of OpenAI's API, in pieces of any size. */
#ifndef SERVING_STREAM_H
#define SERVING_STREAM_H

#include <bfw/plugin.h>
#include <stdbool.h>

enum { STREAM_MAX_EVENT_MIB = 4, UNKNOWN = -1 };

/* What came of one request. Times are on CLOCK_MONOTONIC. */
typedef struct reply {
    double sent_s, first_s, last_s; /* the request, and the first and last event with text */
    double finished_s;              /* the event with a finish_reason */
    double pause_s;                 /* the longest time between events with text */
    bool finished, stopped;         /* `stopped`: the model ended it, not the limit */
    bool thought;                   /* some of the text was reasoning */

    /* Events with text, and their text's size. The opening is all that arrived at first_s. */
    int64_t events, bytes, opening_events, opening_bytes;

    /* The server's own counts, or UNKNOWN. */
    int64_t prompt_tokens, cached_tokens, output_tokens, opening_tokens, drafted, accepted;
    int64_t reasoning_tokens; /* among the output; 0 if the server does not say */
} reply;

/* Bytes that grow, followed by a NUL once there are any. The owner frees `data`. */
typedef struct heap_text {
    char *data;
    size_t length, room;
} heap_text;

void heap_text_append(heap_text *, const char *data, size_t length);

typedef struct stream {
    reply reply;
    const char *fault; /* why the reply is no good, or NULL */
    heap_text line, event;
    bool is_error;
    heap_text pattern; /* the last event that was parsed, without its text, which stood at `gap` */
    size_t gap;
} stream;

stream stream_start(void);

/* Takes the bytes that arrived at `now_s`. After a fault it takes no more. */
void stream_feed(const bfw_host *, stream *, const char *data, size_t length, double now_s);

/* A stream that has had no finish_reason gets a fault. */
void stream_end(const bfw_host *, stream *, double now_s);
void stream_free(stream *);

/* The message in a server's error, which may be JSON or plain text, cut to one short line. */
const char *stream_error_message(const bfw_host *, const char *text);

#endif
