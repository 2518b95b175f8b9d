/* HTTP reads with redirects, retries and resumption. Proxies come from the usual variables. */
#ifndef LLAMA_MODELS_HTTP_H
#define LLAMA_MODELS_HTTP_H

#include <bfw/plugin.h>
#include <stdbool.h>

typedef struct http_request {
    const char *url;
    const char *what;       /* for the progress display */
    int64_t offset, length; /* a length of 0 reads to the end */
    int64_t size;           /* if not 0, a file of another size is refused */
    /* A download: shows its bytes and sits out a minute's outage. Any other request gives up
     * soon, and for a while afterwards those to the same server fail at once. */
    bool patient;
    /* Gets each wanted byte once, in order, however often the connection breaks. Returns NULL,
     * or why the transfer must end. */
    const char *(*sink)(void *user, const void *data, size_t length);
    void *user;
} http_request;

typedef struct http_reply {
    long status;
    int64_t size;            /* of the whole file, or -1 */
    const char *validator;   /* its ETag, or else Last-Modified, or NULL */
    const char *linked_etag; /* the hub's hash of a file that it redirects to, or NULL */
    const char *next;        /* the URL of a listing's next page, or NULL */
    const char *error;
} http_reply;

/* BFW_OK; BFW_FAILED if the server or the sink refuses; BFW_PENDING if the server cannot be reached
 * or is overloaded; BFW_CANCELLED. The reason is left in `error`, not given to stop(). */
int32_t http_get(const bfw_host *, const http_request *, http_reply *out);

/* The hub's URL, without a final slash. */
const char *http_hub(const bfw_host *);

/* Whether a variable is set to what Hugging Face's tools take for true. */
bool http_switch_is_on(const bfw_host *, const char *variable);

/* "https://host:443"; NULL unless `url` is a sound http or https URL. */
const char *http_origin(const bfw_host *, const char *url);
/* The decoded path of `url`, or NULL. */
const char *http_path(const bfw_host *, const char *url);
/* `path` as part of a URL: all but its slashes is escaped. */
const char *http_escape(const bfw_host *, const char *path);

#endif
