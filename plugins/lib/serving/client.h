/* Any number of HTTP requests to one server at once, on one thread, over connections that last. */
#ifndef SERVING_CLIENT_H
#define SERVING_CLIENT_H

#include "serving/serving.h"
#include "serving/stream.h"

enum { CLIENT_MAX_REPLY_MIB = 64 };

typedef struct client client;

typedef struct call {
    /* From the caller. */
    const char *path;
    const bfw_value *body; /* NULL for GET; copied by client_send() */
    bool streamed;
    double limit_s; /* 0: only measure.timeout ends it */

    /* From the client, once the call has ended. */
    long status;               /* of HTTP; 0 if there was no answer */
    const char *fault;         /* with the remedy; NULL for a good reply with status 200 */
    const bfw_value *document; /* what a good reply that is not streamed holds, or NULL */
    reply reply;               /* of one that is */
} call;

/* The client reads the server's `url` at each call. It contacts no other address. */
client *client_open(const bfw_host *, const serving_server *);

/* Hangs up on all calls that have not ended. */
void client_close(client *);

/* `call` must stay where it is until it has ended. */
void client_send(client *, call *);

/* Waits for a call to end. Any status but BFW_OK is from the background's poll(). */
int32_t client_next(client *, call **ended);

/* Sends a call and waits for it, while no other is under way. */
int32_t client_ask(client *, call *);

/* The longest time, since this was last asked, for which the client did not look for replies. */
double client_take_longest_absence_s(client *);

#endif
