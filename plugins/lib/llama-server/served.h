/* What a case asks of llama-server. */
#ifndef LLAMA_SERVER_SERVED_H
#define LLAMA_SERVER_SERVED_H

#include "args.h"
#include "llama/request.h"

typedef struct served {
    request asked; /* with -np, and with a context of 0 only for the model's own */
    sorted_args args;
} served;

/* Looks at the parameters alone, and refuses those that are wrong. */
int32_t served_read(const bfw_host *host, served *out);

/* The whole of which `asked`, as served_read() filled it, is the first member. */
static inline const served *served_of(const request *asked)
{
    return (const served *)asked;
}

/* Whether all slots have one cache between them. */
bool served_shares_cache(const bfw_host *host, const served *self);

/* Whether the case's own flags say where the draft goes. */
bool served_places_draft(const bfw_host *host, const served *self);

#endif
