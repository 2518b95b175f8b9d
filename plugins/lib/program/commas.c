#include "program/commas.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

static const char one_number[] = "^(?:\\d+,\\d+|\\d{1,3}(?:,\\d{3})+(?:\\.\\d+)?|"
                                 "\\d{1,3}(?:\\.\\d{3})+,\\d+)[.,]?$";

static bool has_comma_between_digits(const char *line)
{
    for (const char *at = strchr(line, ','); at; at = strchr(at + 1, ','))
        if (at > line && isdigit((unsigned char)at[-1]) && isdigit((unsigned char)at[1]))
            return true;
    return false;
}

static bool is_one_number(const bfw_host *h, const char *line, const char *at, size_t length)
{
    bool ends_a_word = at > line && isalpha((unsigned char)at[-1]);
    return !ends_a_word && memchr(at, ',', length) &&
           h->match(one_number, h->format("%.*s", (int)length, at));
}

const char *commas_replace(const bfw_host *h, const char *line, const char *with)
{
    if (!has_comma_between_digits(line))
        return NULL;
    char *copy = h->alloc(strlen(line) + 1), *out = copy;
    bool changed = false;
    for (const char *at = line; *at;) {
        size_t length = strspn(at, "0123456789.,");
        bool number = length && is_one_number(h, line, at, length);
        changed |= number;
        for (const char *end = at + (length ? length : 1); at < end; at++) {
            if (!number || *at != ',' || at + 1 == end)
                *out++ = *at;
            else if (*with)
                *out++ = *with;
        }
    }
    return changed ? copy : NULL;
}
