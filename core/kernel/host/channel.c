#include "host/channel.h"

#include "base/files.h"

#include <errno.h>
#include <unistd.h>

typedef struct header {
    uint64_t type, length;
} header;

void channel_queue(channel *link, message_type type, const void *data, size_t length)
{
    buffer_add(&link->outgoing, &(header){type, length}, sizeof(header));
    buffer_add(&link->outgoing, data, length);
}

bool channel_flush(channel *link)
{
    bool sent = files_write_all(link->socket, link->outgoing.data, link->outgoing.length);
    buffer_cut(&link->outgoing, 0);
    return sent;
}

bool channel_fill(channel *link)
{
    if (link->consumed) {
        size_t left = link->incoming.length - link->consumed;
        memmove(link->incoming.data, link->incoming.data + link->consumed, left);
        buffer_cut(&link->incoming, left);
        link->consumed = 0;
    }
    char chunk[1 << 16];
    ssize_t length = TEMP_FAILURE_RETRY(read(link->socket, chunk, sizeof chunk));
    if (length > 0)
        buffer_add(&link->incoming, chunk, length);
    return length > 0;
}

bool channel_next(channel *link, message_type *type, buffer *payload)
{
    header next;
    size_t available = link->incoming.length - link->consumed;
    if (available < sizeof next)
        return false;
    memcpy(&next, link->incoming.data + link->consumed, sizeof next);
    if (available - sizeof next < next.length)
        return false;
    *type = (message_type)next.type;
    buffer_cut(payload, 0);
    buffer_add(payload, link->incoming.data + link->consumed + sizeof next, next.length);
    link->consumed += sizeof next + next.length;
    return true;
}

void channel_close(channel *link)
{
    files_close(&link->socket);
    buffer_free(&link->outgoing);
    buffer_free(&link->incoming);
    link->consumed = 0;
}
