/* Users who each send their next request when the last has ended. */
#ifndef SERVING_BATCH_H
#define SERVING_BATCH_H

#include "serving/load.h"
#include "serving/prompts.h"

/* How a run talks to its server. */
typedef struct session {
    const bfw_host *host;
    const serving_server *server;
    client *client;
    prompts prompts;
    bool chat, refuses_ignore_eos;
    int64_t slots, context; /* as the server states them; 0 if it does not */
} session;

typedef struct request {
    const prompt *prefix; /* the user's depth, or NULL */
    prompt prompt;
    reply reply;
} request;

typedef struct batch {
    load load;
    request *requests; /* those of the first user, then those of the second... */
    size_t count;
    bfw_span span;
    double client_cpu_s, client_absence_s;
} batch;

/* The call that asks for `output` tokens after `text`. */
call session_call(const session *, const char *text, int64_t output);

/* Cuts the prompts. `primed` is a batch with one request for each user, or NULL. */
int32_t batch_plan(session *, load, const batch *primed, batch *out);

/* Ends at the first request that is no good, so no request goes unaccounted for. */
int32_t batch_run(const session *, batch *, bool keep_slots);

#endif
