#include "base/secrets.h"

#include "base/words.h"

#include <strings.h>
#include <unistd.h>

/* A shorter value, as in SORT_KEY=name, would blank ordinary words all over the logs. */
enum { SHORTEST_MASKED = 6 };

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
#define URL_ENDERS " \t\n\"'"

static json_t *known;

static bool ends_in_any(const char *name, const char *const *endings)
{
    size_t length = strlen(name);
    for (; *endings; endings++)
        if (length >= strlen(*endings) &&
            strcasecmp(name + length - strlen(*endings), *endings) == 0)
            return true;
    return false;
}

bool secrets_is_name(const char *name)
{
    return ends_in_any(name, (const char *[]){"TOKEN", "KEY", "SECRET", "PASSWORD", NULL});
}

bool secrets_is_credential(const char *name)
{
    static const char *const endings[] = {
        "HF_TOKEN",     "HF-TOKEN",   "HUB_TOKEN",     "GH_TOKEN", "GITLAB_TOKEN", "API_TOKEN",
        "ACCESS_TOKEN", "AUTH_TOKEN", "SESSION_TOKEN", "API_KEY",  "API-KEY",      "APIKEY",
        "ACCESS_KEY",   "SECRET_KEY", "PRIVATE_KEY",   "SECRET",   "PASSWORD",     NULL};
    return ends_in_any(name, endings);
}

static json_t *known_secrets(void)
{
    if (known)
        return known;
    known = json_array();
    for (char **entry = environ; *entry; entry++) {
        AUTO_FREE char *name = text_slice(*entry, strcspn(*entry, "="));
        secrets_add_named(name, getenv(name));
    }
    return known;
}

void secrets_add(const char *value)
{
    if (!value || strlen(value) < SHORTEST_MASKED || value_has_text(known_secrets(), value))
        return;
    /* Longest first, or a secret that contains another would be left half masked. */
    size_t position = 0;
    while (json_string_length(json_array_get(known, position)) > strlen(value))
        position++;
    json_array_insert_new(known, position, value_text(value));
    /* A message may quote one line of a key. */
    AUTO_JSON json_t *lines = words_split(value, "\r\n");
    EACH_ITEM (line, lines)
        secrets_add(json_string_value(line));
}

void secrets_add_named(const char *name, const char *value)
{
    double number;
    /* Masking the 100000 of a MAX_TOKEN would blank figures and the names of variants. */
    if (secrets_is_credential(name) || (secrets_is_name(name) && !text_to_number(value, &number)))
        secrets_add(value);
}

void secrets_add_from_command(const char *line)
{
    AUTO_JSON json_t *words = words_split(line, " \t\n;&|");
    EACH_ITEM (item, words) {
        const char *word = json_string_value(item), *sign = strchr(word, '=');
        AUTO_FREE char *name = text_slice(word, strcspn(word, "="));
        const char *value = sign           ? sign + 1
                            : *word == '-' ? value_text_at(words, item_index + 1)
                                           : NULL;
        if (!value || !secrets_is_credential(name))
            continue;
        value += strspn(value, "\"'");
        AUTO_FREE char *bare = text_slice(value, strcspn(value, "\"'"));
        if (*bare != '$' && *bare != '-')
            secrets_add(bare);
    }
}

/* The length of the part of a URL, after its scheme, in which a login may end. A password may hold
 * a raw slash. It shows by a colon that starts no port, unlike that of host:80/@name, and that
 * follows no drive letter. */
static size_t login_reach(const char *login)
{
    size_t authority = strcspn(login, "/" URL_ENDERS), user = strcspn(login, ":[@/" URL_ENDERS);
    if (user < 2 || login[user] != ':' || memchr(login, '@', authority))
        return authority;
    const char *port = login + user + 1;
    size_t digits = strspn(port, "0123456789");
    if (*port == '$' || *port == '{' || (digits && strchr("/?#,;)", port[digits])))
        return authority;
    size_t sign = strcspn(login, "@" URL_ENDERS);
    return sign + strcspn(login + sign, "/" URL_ENDERS);
}

/* scheme://user:password@host, and scheme://token@host, but not ssh://git@host */
static char *mask_passwords_in_urls(const char *text)
{
    buffer out = {0};
    for (const char *scheme; (scheme = strstr(text, "://"));) {
        const char *login = scheme + strlen("://");
        const char *sign = memrchr(login, '@', login_reach(login));
        bool secret = sign && !text_starts(login, "git@");
        buffer_add(&out, text, login - text);
        buffer_text(&out, secret ? SECRET_MASK : "");
        text = secret ? sign : login;
    }
    buffer_text(&out, text);
    return buffer_take(&out);
}

/* What ends the value of an assignment whose name starts at `name`; NULL if it is none. */
static const char *value_enders(const char *text, const char *name, const char *sign)
{
    const char *value = sign + 1 + strspn(sign + 1, " \t");
    if (*value == '"' || *value == '\'')
        return *value == '"' ? "\"" : "'\n";
    if (value != sign + 1 || sign[-1] == ' ' || sign[-1] == '\t')
        return NULL;
    /* A whole --set, and a whole string such as "NAME=VALUE", may have blanks in the value. */
    size_t before = name - text;
    if (strspn(text, NAME_CHARACTERS ".") >= before)
        return "\n";
    return name[-1] == '"' ? "\"" : "\"' \n;";
}

char *secrets_mask_assignments(const char *text)
{
    buffer out = {0};
    for (const char *at = text; *at;) {
        size_t length = strspn(at, NAME_CHARACTERS);
        AUTO_FREE char *name = text_slice(at, length);
        const char *sign = at + length + strspn(at + length, " \t"),
                   *end = at + (length ? length : 1);
        const char *enders = (*sign == '=' || *sign == ':') && secrets_is_name(name)
                                 ? value_enders(text, at, sign)
                                 : NULL;
        const char *value = enders ? sign + 1 + strspn(sign + 1, " \t") : end;
        value += enders && (*value == '"' || *value == '\'');
        if (enders && !text_starts(value, "${")) {
            for (end = value; *end && !strchr(enders, *end);)
                end += 1 + (*end == '\\' && end[1]);
            buffer_add(&out, at, value - at);
            buffer_text(&out, SECRET_MASK);
        } else {
            buffer_add(&out, at, end - at);
        }
        at = end;
    }
    return buffer_take(&out);
}

char *secrets_mask(const char *text)
{
    char *masked = text ? mask_passwords_in_urls(text) : NULL;
    EACH_ITEM (secret, known_secrets())
        if (masked && strstr(masked, json_string_value(secret))) {
            char *next = text_replace(masked, json_string_value(secret), SECRET_MASK, false);
            free(masked);
            masked = next;
        }
    return masked;
}

static char *mask_string(const char *text, void *unused)
{
    (void)unused;
    return secrets_mask(text);
}

json_t *secrets_mask_value(const json_t *value)
{
    return value_rewrite(value, mask_string, NULL);
}

json_t *secrets_mask_variables(const json_t *variables)
{
    json_t *masked = json_object();
    EACH_MEMBER (name, value, variables) {
        bool secret = json_is_string(value) && secrets_is_name(name);
        secrets_add_named(name, json_string_value(value));
        value_set(masked, name, secret ? value_text(SECRET_MASK) : value_share(value));
    }
    return masked;
}
