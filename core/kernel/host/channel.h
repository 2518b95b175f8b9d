/* The messages between bfw and a worker: a type, a length and that many bytes. */
#ifndef HOST_CHANNEL_H
#define HOST_CHANNEL_H

#include "base/text.h"

/* All but MESSAGE_OUTPUT carry a packed value. */
typedef enum message_type {
    MESSAGE_CALL, /* {hook, params, context, argument, timeout_s} */
    MESSAGE_TOLD, /* for a hook that is running */
    MESSAGE_RECORD,
    MESSAGE_WARNING,
    MESSAGE_PROCESS,
    MESSAGE_PROGRESS,
    MESSAGE_MEMO,
    MESSAGE_OUTPUT,
    MESSAGE_PART, /* {status, reason, answer} so far */
    MESSAGE_DONE, /* the same, at the end */
} message_type;

/* Shared memory in which a worker shows that it is not hanging. */
typedef struct pulse {
    volatile unsigned beats;
    volatile bool waiting; /* on a command, a lock or a disk: not in the plugin's code */
    volatile bool measuring, dismissed; /* set by bfw */
} pulse;

typedef struct channel {
    int socket;
    buffer outgoing, incoming;
    size_t consumed;
} channel;

void channel_queue(channel *link, message_type type, const void *data, size_t length);
bool channel_flush(channel *link);
/* One read(). False once the other end has closed. */
bool channel_fill(channel *link);
/* Replaces `payload` by the next message, if a whole one has arrived. */
bool channel_next(channel *link, message_type *type, buffer *payload);
void channel_close(channel *link);

#endif
