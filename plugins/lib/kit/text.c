#include "text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

bool text_is(const char *text, const char *other)
{
    return text && other && strcmp(text, other) == 0;
}

bool text_among(const char *text, const char *const *names)
{
    while (*names && !text_is(text, *names))
        names++;
    return *names != NULL;
}

bool text_begins(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

const char *text_after(const char *text, const char *prefix)
{
    return text_begins(text, prefix) ? text + strlen(prefix) : NULL;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

size_t text_distance(const char *typed, const char *name)
{
    size_t length = strlen(name);
    size_t *row = calloc(length + 1, sizeof *row);
    if (!row)
        abort();
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *typed; typed++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (tolower((unsigned char)*typed) != name[j - 1]);
            diagonal = row[j];
            row[j] = smaller(replaced, smaller(row[j], row[j - 1]) + 1);
        }
    }
    size_t distance = row[length];
    free(row);
    return distance;
}

bool text_is_control(int32_t code)
{
    return code < 0x20 || (code >= 0x7F && code <= 0x9F);
}

void text_print_visible(FILE *out, const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        /* U+0080 to U+009F are 0xC2 and then their own number. */
        bool high = at[0] == 0xC2 && at[1] >= 0x80 && text_is_control(at[1]);
        at += high;
        if (high || (*at < 0x80 && *at != '\n' && text_is_control(*at)))
            fprintf(out, "\\x%02x", *at);
        else
            fputc(*at, out);
    }
}

static bool needs_quotes(const char *word)
{
    for (const char *c = word; *c; c++)
        if (!isascii(*c) || !(isalnum((unsigned char)*c) || strchr("%+,-./:=@_", *c)))
            return true;
    return !*word;
}

void text_print_quoted(FILE *out, const char *word, enum quoting quoting)
{
    if (!needs_quotes(word)) {
        fputs(word, out);
        return;
    }
    fputc('\'', out);
    for (const char *c = word; *c; c++) {
        if (*c == '\'')
            fputs("'\\''", out);
        else if (quoting == QUOTE_FOR_BASH_ON_ONE_LINE && isascii(*c) && text_is_control(*c))
            fprintf(out, "'$'\\x%02x''", *c);
        else
            fputc(*c, out);
    }
    fputc('\'', out);
}
