#include "http.h"

#include "token.h"

#include <curl/curl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

enum { MAX_REDIRECTS = 10, MAX_REDIRECT_BYTES = 1 << 20 };
enum { CONNECT_TIMEOUT_S = 10, STALL_TIMEOUT_S = 30, OUTAGE_MEMORY_S = 120 };

typedef struct transfer {
    const bfw_host *host;
    const http_request *request;
    http_reply *reply;
    CURL *curl;
    int64_t position; /* in the file, of the next byte that the sink wants */

    /* Of the response in flight. */
    int64_t body_position, range_start, range_size;
    bool in_body, complete, cancelled, unreachable;
    const char *refusal, *etag, *modified;
    double retry_after_s;
} transfer;

static const char *group(const bfw_host *host, const char *regex, const char *text)
{
    return host->text(host->get(host->match(regex, text), "1"));
}

static const char *header_value(const bfw_host *host, const char *line, const char *name)
{
    size_t length = strlen(name);
    if (strncasecmp(line, name, length) != 0 || line[length] != ':')
        return NULL;
    return group(host, "\\s*(.*\\S)", line + length + 1);
}

static size_t on_header(char *data, size_t size, size_t count, void *user)
{
    transfer *t = user;
    const bfw_host *host = t->host;
    const char *line = host->format("%.*s", (int)(size * count), data), *value;
    if ((value = header_value(host, line, "content-range"))) {
        const bfw_value *range = host->match("^bytes (\\d{1,18})-\\d+/(\\d{1,18})$", value);
        t->range_start = range ? host->integer(host->get(range, "1")) : -1;
        t->range_size = range ? host->integer(host->get(range, "2")) : -1;
    } else if ((value = header_value(host, line, "etag"))) {
        t->etag = value;
    } else if ((value = header_value(host, line, "last-modified"))) {
        t->modified = value;
    } else if ((value = header_value(host, line, "x-linked-etag"))) {
        t->reply->linked_etag = group(host, "\\b([0-9a-f]{64})\\b", value);
    } else if ((value = header_value(host, line, "link"))) {
        t->reply->next = group(host, "<([^>]*)>\\s*;\\s*rel=\"?next", value);
    } else if ((value = header_value(host, line, "retry-after"))) {
        if (host->match("^\\d+$", value))
            t->retry_after_s = strtod(value, NULL);
    }
    return size * count;
}

/* Works out which part of which file the body is. A server may ignore the range asked for. */
static void begin_body(transfer *t)
{
    http_reply *reply = t->reply;
    curl_off_t length = -1;
    curl_easy_getinfo(t->curl, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    t->in_body = true;
    t->body_position = reply->status == 206 ? t->range_start : 0;
    reply->size = reply->status == 206 ? t->range_size : length;
    reply->validator = t->etag ? t->etag : t->modified;
    if (t->body_position < 0 || t->body_position > t->position)
        t->refusal = "the server sent another part of the file than was asked for";
    else if (t->request->size && reply->size >= 0 && reply->size != t->request->size)
        t->refusal = t->host->format("the server sends %" PRId64 " bytes where it listed %" PRId64
                                     "; try again later",
                                     reply->size, t->request->size);
}

static size_t on_body(char *data, size_t size, size_t count, void *user)
{
    transfer *t = user;
    const http_request *request = t->request;
    curl_easy_getinfo(t->curl, CURLINFO_RESPONSE_CODE, &t->reply->status);
    if (t->reply->status / 100 == 3) /* libcurl names the target only once the body is read */
        return (t->body_position += (int64_t)(size * count)) < MAX_REDIRECT_BYTES ? size * count
                                                                                  : 0;
    if (t->reply->status != 200 && t->reply->status != 206)
        return 0;
    if (!t->in_body)
        begin_body(t);
    if (t->refusal)
        return 0;

    int64_t start = t->body_position, end = start + (int64_t)(size * count);
    int64_t wanted_end = request->length ? request->offset + request->length : INT64_MAX;
    int64_t usable_end = end < wanted_end ? end : wanted_end;
    t->body_position = end;
    if (usable_end > t->position) {
        t->refusal = request->sink(request->user, data + (t->position - start),
                                   (size_t)(usable_end - t->position));
        t->position = usable_end;
    }
    t->complete = t->position == wanted_end;
    return t->refusal || end > wanted_end ? 0 : size * count;
}

static int on_progress(void *user, curl_off_t to_get, curl_off_t got, curl_off_t to_send,
                       curl_off_t sent)
{
    (void)to_get, (void)got, (void)to_send, (void)sent;
    transfer *t = user;
    const http_request *request = t->request;
    double done = request->patient ? (double)t->position : 0;
    double total = request->patient ? (double)request->size : 0;
    t->cancelled |= t->host->progress(t->host, request->what, done, total,
                                      request->patient ? "B" : "") == BFW_CANCELLED;
    return t->cancelled;
}

static void set_options(transfer *t, const char *url, const char *token)
{
    const bfw_host *host = t->host;
    const http_request *request = t->request;
    CURL *curl = t->curl;
    curl_easy_reset(curl);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "bfw");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_TIMEOUT_S);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME,
                     (long)(request->patient ? STALL_TIMEOUT_S : CONNECT_TIMEOUT_S));
    curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, 512L << 10);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, t);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, t);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, t);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    if (request->length)
        curl_easy_setopt(curl, CURLOPT_RANGE,
                         host->format("%" PRId64 "-%" PRId64, t->position,
                                      request->offset + request->length - 1));
    else if (t->position)
        curl_easy_setopt(curl, CURLOPT_RANGE, host->format("%" PRId64 "-", t->position));
    if (token) {
        curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, token);
    }
}

static int32_t fail(transfer *t, int32_t status, const char *why)
{
    t->reply->error = why;
    return status;
}

static const char *remedy_for(const bfw_host *host, const char *url, long status)
{
    if (status == 404)
        return "; check the name";
    if (status == 429)
        return " (too many requests); try again later";
    return status == 401 || status == 403 ? token_remedy(host, url) : "";
}

static int32_t judge(transfer *t, const char *url, CURLcode code)
{
    const bfw_host *host = t->host;
    const char *origin = http_origin(host, url);
    long status = t->reply->status;
    if (t->cancelled)
        return fail(t, BFW_CANCELLED, "interrupted");
    if (t->refusal)
        return fail(t, BFW_FAILED, t->refusal);
    if (t->complete)
        return BFW_OK;
    if (status && status != 200 && status != 206)
        return fail(
            t, status == 408 || status == 429 || status >= 500 ? BFW_PENDING : BFW_FAILED,
            host->format("%s answered HTTP %ld%s", origin, status, remedy_for(host, url, status)));
    if (code == CURLE_OK && !t->request->length && t->position >= t->request->size)
        return BFW_OK;
    t->unreachable = !status && code != CURLE_GOT_NOTHING && code != CURLE_RECV_ERROR;
    return fail(t, BFW_PENDING,
                host->format("%s %s (%s); check the network and any proxy",
                             status ? "lost the connection to" : "cannot reach", origin,
                             curl_easy_strerror(code ? code : CURLE_PARTIAL_FILE)));
}

/* Redirects are followed here, so that each hop is checked before it gets the token. */
static int32_t attempt(transfer *t)
{
    const char *url = t->request->url;
    bool anonymous = false;
    for (int hop = 0; hop <= MAX_REDIRECTS; hop++) {
        if (!http_origin(t->host, url))
            return fail(t, BFW_FAILED, t->host->format("\"%s\" is no http or https URL", url));
        *t = (transfer){t->host,     t->request,        t->reply,           t->curl,
                        t->position, .range_start = -1, .retry_after_s = -1};
        set_options(t, url, anonymous ? NULL : token_for(t->host, url));
        CURLcode code = curl_easy_perform(t->curl);
        const char *location = NULL;
        curl_easy_getinfo(t->curl, CURLINFO_RESPONSE_CODE, &t->reply->status);
        curl_easy_getinfo(t->curl, CURLINFO_REDIRECT_URL, &location);
        /* A login that has expired would bar public models too. */
        if (t->reply->status == 401 && !anonymous && token_is_saved(t->host, url)) {
            anonymous = true;
            continue;
        }
        if (!location || t->cancelled)
            return judge(t, url, code);
        url = t->host->format("%s", location);
    }
    return fail(t, BFW_FAILED, "the server redirects without end");
}

static bool pause_for(transfer *t, double seconds)
{
    for (int tick = 0; tick < seconds * 20; tick++) {
        if (on_progress(t, 0, 0, 0, 0))
            return false;
        nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
    }
    return true;
}

static int32_t attempt_with_retries(transfer *t)
{
    bool patient = t->request->patient;
    int max_failures = patient ? 8 : 3;
    double longest_pause_s = patient ? 600 : 10;
    for (int failures = 0;;) {
        int64_t before = t->position;
        int32_t status = attempt(t);
        failures = t->position > before ? 0 : failures + 1;
        if (status != BFW_PENDING || failures > max_failures || (t->unreachable && !patient))
            return status;
        double pause_s = t->retry_after_s >= 0 ? t->retry_after_s : ((1 << failures) - 1) / 8.0;
        if (pause_s > longest_pause_s)
            return status;
        if (!pause_for(t, pause_s))
            return fail(t, BFW_CANCELLED, "interrupted");
    }
}

/* Why requests to a server are not even tried, or NULL. */
static const char *known_outage(const bfw_host *host, const http_request *request, const char *key)
{
    if (http_switch_is_on(host, "HF_HUB_OFFLINE"))
        return "HF_HUB_OFFLINE is set; unset it to download";
    const bfw_value *outage = request->patient ? NULL : host->memo_get(host, key);
    bool recent = outage && time(NULL) - host->integer(host->get(outage, "time")) < OUTAGE_MEMORY_S;
    return recent ? host->text(host->get(outage, "error")) : NULL;
}

int32_t http_get(const bfw_host *host, const http_request *request, http_reply *out)
{
    static CURL *curl; /* kept for its open connections */
    const char *origin = http_origin(host, request->url);
    const char *key = host->format("outage %s", origin ? origin : "");
    *out = (http_reply){.size = -1, .error = known_outage(host, request, key)};
    if (out->error)
        return BFW_PENDING;
    if (!curl && !(curl = curl_easy_init()))
        abort();

    transfer t = {host, request, out, curl, request->offset};
    int32_t status = attempt_with_retries(&t);
    if (status == BFW_PENDING && !request->patient) {
        bfw_value *outage = host->new_map();
        host->put(outage, "time", host->new_integer(time(NULL)));
        host->put(outage, "error", host->new_text(out->error));
        host->memo_put(host, key, outage);
    }
    return status;
}
