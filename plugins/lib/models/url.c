#include "http.h"

#include <ctype.h>
#include <curl/curl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *url_part(const bfw_host *host, const char *url, CURLUPart part, unsigned flags)
{
    CURLU *parsed = curl_url();
    char *text = NULL;
    const char *result = NULL;
    if (curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK &&
        curl_url_get(parsed, part, &text, flags) == CURLUE_OK)
        result = host->format("%s", text);
    curl_free(text);
    curl_url_cleanup(parsed);
    return result;
}

const char *http_origin(const bfw_host *host, const char *url)
{
    const char *scheme = url_part(host, url, CURLUPART_SCHEME, 0);
    if (!scheme || (strcmp(scheme, "http") != 0 && strcmp(scheme, "https") != 0))
        return NULL;
    return host->format("%s://%s:%s", scheme, url_part(host, url, CURLUPART_HOST, 0),
                        url_part(host, url, CURLUPART_PORT, CURLU_DEFAULT_PORT));
}

const char *http_path(const bfw_host *host, const char *url)
{
    return url_part(host, url, CURLUPART_PATH, CURLU_URLDECODE);
}

const char *http_escape(const bfw_host *host, const char *path)
{
    char *escaped = host->alloc(3 * strlen(path) + 1), *end = escaped;
    for (const unsigned char *at = (const unsigned char *)path; *at; at++) {
        bool plain = *at < 128 && (isalnum(*at) || strchr("/-._~", *at));
        end += snprintf(end, 4, plain ? "%c" : "%%%02X", *at);
    }
    return escaped;
}

const char *http_hub(const bfw_host *host)
{
    const char *url = getenv("MODEL_ENDPOINT");
    if (!url || !*url)
        url = getenv("HF_ENDPOINT");
    if (!url || !*url)
        url = "https://huggingface.co";
    int length = (int)strlen(url);
    while (length && url[length - 1] == '/')
        length--;
    return host->format("%.*s", length, url);
}

bool http_switch_is_on(const bfw_host *host, const char *variable)
{
    return host->match("(?i)^(1|on|yes|true)$", getenv(variable)) != NULL;
}
