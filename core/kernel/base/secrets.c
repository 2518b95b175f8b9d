#include "base/secrets.h"

#include <strings.h>
#include <unistd.h>

/* A shorter value, as in SORT_KEY=name, would blank ordinary words all over the logs. */
enum { SHORTEST_MASKED = 6 };

static json_t *known;

bool secrets_is_name(const char *name)
{
    static const char *const endings[] = {"TOKEN", "KEY", "SECRET", "PASSWORD"};
    size_t length = strlen(name);
    for (size_t i = 0; i < LENGTH(endings); i++) {
        size_t wanted = strlen(endings[i]);
        if (length >= wanted && strcasecmp(name + length - wanted, endings[i]) == 0)
            return true;
    }
    return false;
}

static json_t *known_secrets(void)
{
    if (known)
        return known;
    known = json_array();
    for (char **entry = environ; *entry; entry++) {
        AUTO_FREE char *name = text_slice(*entry, strcspn(*entry, "="));
        if (secrets_is_name(name))
            secrets_add(getenv(name));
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
}

/* scheme://user:password@host */
static char *mask_passwords_in_urls(const char *text)
{
    buffer out = {0};
    for (const char *scheme; (scheme = strstr(text, "://"));) {
        const char *login = scheme + strlen("://");
        size_t length = strcspn(login, "@/ \t\n\"'");
        bool secret = login[length] == '@' && memchr(login, ':', length);
        buffer_add(&out, text, login - text);
        buffer_text(&out, secret ? SECRET_MASK : "");
        text = secret ? login + length : login;
    }
    buffer_text(&out, text);
    return buffer_take(&out);
}

char *secrets_mask_assignments(const char *text)
{
    buffer out = {0};
    for (const char *at = text; *at;) {
        size_t length =
            strspn(at, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-");
        AUTO_FREE char *name = text_slice(at, length);
        const char *equals = at + length + strspn(at + length, " \t"),
                   *end = at + (length ? length : 1);
        bool assigned = (*equals == '=' || *equals == ':') && secrets_is_name(name);
        const char *value = assigned ? equals + 1 + strspn(equals + 1, " \t") : end;
        bool quoted = assigned && *value == '"';
        assigned =
            assigned && (quoted || value == at + length + 1) && !text_starts(value + quoted, "${");
        for (const char *next = value + quoted; assigned; next += 1 + (*next == '\\' && next[1])) {
            end = next;
            if (!*next || strchr(quoted ? "\"" : "\"' \n;", *next))
                break;
        }
        buffer_add(&out, at, (assigned ? value + quoted : end) - at);
        buffer_text(&out, assigned ? SECRET_MASK : "");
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
        if (secret)
            secrets_add(json_string_value(value));
        value_set(masked, name, secret ? value_text(SECRET_MASK) : value_share(value));
    }
    return masked;
}
