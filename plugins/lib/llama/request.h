/* What a case asks for: its parameters and `args`, checked and brought together. */
#ifndef LLAMA_REQUEST_H
#define LLAMA_REQUEST_H

#include "flags.h"

typedef enum offload {
    OFFLOAD_DEFAULT,
    OFFLOAD_ALL,
    OFFLOAD_EXPERTS,
    OFFLOAD_LAYERS,
    OFFLOAD_NONE
} offload;

/* The values of the parameter. */
extern const char *const offload_names[];

typedef struct request {
    const char *program;       /* the one that is measured: "llama-bench" */
    bool serves;               /* it is llama-server */
    const char *ops;           /* joined by commas. With it, only `offload` and `gpus` are read */
    const bfw_value *models;   /* as for the parameter `model`; several where -m sweeps */
    const char *draft;         /* a second model, for a server; or NULL */
    const char *quantize;      /* in upper case, or NULL */
    bfw_value *flags;          /* see flags.h; without those that the other members stand for */
    const bfw_value *unparsed; /* words that the program gets besides its flags, or NULL */
    flags_history history;
    bool fit, auto_depths;
    int64_t context; /* 0 if not given */
    offload offload;
    const bfw_value *gpus; /* indexes; NULL for all */
} request;

/* Looks at the parameters alone, and refuses those that are wrong. */
int32_t request_read(const bfw_host *host, request *out);

/* The same for llama-server, with `args` in place of the parameter. The caller sets `draft`, and
 * `context` if it is 0. */
int32_t request_read_served(const bfw_host *host, const bfw_value *args, request *out);

/* The context that the case cannot do without, once it has these flags. */
int64_t request_tokens(const bfw_host *host, const request *asked, const bfw_value *flags);

#endif
