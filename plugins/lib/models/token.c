#include "token.h"

#include "disk.h"
#include "http.h"
#include "kit/kit.h"

#include <strings.h>

enum { TOKEN_BYTES = 4096 };

static bool is_hub(const bfw_host *host, const char *url)
{
    const char *hub = http_origin(host, http_hub(host));
    return hub && strcasecmp(hub, http_origin(host, url)) == 0;
}

/* Only a word is taken: a line end would start another header. */
static const char *first_word(const bfw_host *host, const char *text)
{
    return text_at(host, host->match("([!-~]+)", text), "1");
}

static const char *saved_path(const bfw_host *host)
{
    const char *path = disk_setting("HF_TOKEN_PATH"), *home = disk_setting("HF_HOME");
    if (path)
        return disk_absolute(host, path);
    return home ? disk_absolute(host, host->format("%s/token", home))
                : disk_user_cache(host, "huggingface/token");
}

/* Hugging Face's tools know no MODEL_ENDPOINT, so the login was not meant for that server. */
static const char *saved_token(const bfw_host *host)
{
    if (disk_setting("MODEL_ENDPOINT") || http_switch_is_on(host, "HF_HUB_DISABLE_IMPLICIT_TOKEN"))
        return NULL;
    FILE *file = fopen(saved_path(host), "re");
    if (!file)
        return NULL;
    char text[TOKEN_BYTES];
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return first_word(host, host->format("%s", text));
}

static const char *given_token(const bfw_host *host)
{
    return first_word(host, disk_setting("HF_TOKEN"));
}

const char *token_for(const bfw_host *host, const char *url)
{
    if (!is_hub(host, url))
        return NULL;
    const char *given = given_token(host);
    return given ? given : saved_token(host);
}

bool token_is_saved(const bfw_host *host, const char *url)
{
    return !given_token(host) && token_for(host, url);
}

const char *token_remedy(const bfw_host *host, const char *url)
{
    if (!is_hub(host, url))
        return "";
    if (!token_for(host, url))
        return "; check the name, or set HF_TOKEN or use hf auth login if the model is private or "
               "gated";
    return host->format("; check the name, and that %s is valid and has been granted this model",
                        given_token(host) ? "HF_TOKEN" : "the token of hf auth login");
}
