/* What a server says of a model's files. Each question is asked once per campaign. */
#ifndef LLAMA_MODELS_REMOTE_H
#define LLAMA_MODELS_REMOTE_H

#include "model.h"

/* A model that is named by a repository or URL. */
typedef struct remote_spec {
    const char *text;   /* as the user wrote it */
    const char *source; /* the repository, or the first file's URL without its query */
    const char *repo;   /* "OWNER/REPO"; NULL for a URL */
    const char *file;   /* its path in the repository, or the URL's file name; or NULL */
    const char *quant;  /* or NULL */
} remote_spec;

typedef struct remote_listing {
    const bfw_value *files; /* a list of {name, bytes, version, url}, one for each shard */
    const char *commit;     /* of a repository */
    const char *error;
    bool answered; /* the hub gave its listing, and the fault lies with the name */
    bool namesake; /* another folder of the repository has a file of the same name */
} remote_listing;

/* Returns what http_get() does; BFW_FAILED also where no single whole model matches. */
int32_t remote_list(const bfw_host *, const remote_spec *, remote_listing *out);

#endif
