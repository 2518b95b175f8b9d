#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <wchar.h>

#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"

void buffer_add(buffer *out, const void *data, size_t length)
{
    if (!out->data || out->length + length >= out->capacity) {
        out->capacity = 2 * out->capacity + length + 64;
        out->data = memory_checked(realloc(out->data, out->capacity));
    }
    if (length)
        memcpy(out->data + out->length, data, length);
    out->length += length;
    out->data[out->length] = '\0';
}

void buffer_text(buffer *out, const char *text)
{
    if (text)
        buffer_add(out, text, strlen(text));
}

void buffer_format(buffer *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = text_vformat(format, arguments);
    va_end(arguments);
    buffer_text(out, text);
}

void buffer_separate(buffer *out, const char *separator)
{
    if (out->length)
        buffer_text(out, separator);
}

void buffer_cut(buffer *out, size_t length)
{
    if (length < out->length) {
        out->length = length;
        out->data[length] = '\0';
    }
}

const char *buffer_view(const buffer *out)
{
    return out->data ? out->data : "";
}

char *buffer_take(buffer *out)
{
    char *text = out->data ? out->data : NEW(char, 1);
    *out = (buffer){0};
    return text;
}

void buffer_free(buffer *out)
{
    free(out->data);
    *out = (buffer){0};
}

char *text_copy(const char *text)
{
    return text ? memory_checked(strdup(text)) : NULL;
}

char *text_slice(const char *text, size_t length)
{
    return memory_checked(strndup(text, length));
}

char *text_vformat(const char *format, va_list arguments)
{
    char *text;
    return memory_checked(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    return text;
}

void text_assign(char **target, const char *text)
{
    char *copy = text_copy(text);
    free(*target);
    *target = copy;
}

bool text_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool text_starts(const char *text, const char *prefix)
{
    return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends(const char *text, const char *suffix)
{
    size_t length = strlen(text), wanted = strlen(suffix);
    return length >= wanted && strcmp(text + length - wanted, suffix) == 0;
}

const char *text_or(const char *text, const char *fallback)
{
    return text ? text : fallback;
}

const char *text_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

size_t text_valid_length(const char *data, size_t length)
{
    size_t at = 0;
    while (at < length && data[at]) {
        size_t width = 1;
        if (data[at] & 0x80) {
            mbstate_t state = {0};
            wchar_t character;
            width = mbrtowc(&character, data + at, length - at, &state);
            if (width > 4 || character > 0x10FFFF)
                break;
        }
        at += width;
    }
    return at;
}

char *text_valid(const char *data, size_t length)
{
    buffer out = {0};
    for (size_t at = 0; at < length; at++) {
        size_t good = text_valid_length(data + at, length - at);
        buffer_add(&out, data + at, good);
        at += good;
        if (at < length)
            buffer_text(&out, REPLACEMENT_CHARACTER);
    }
    return buffer_take(&out);
}

char *text_printable(const char *text, bool keep_lines)
{
    AUTO_FREE char *valid = text_valid(text, strlen(text));
    buffer out = {0};
    for (const unsigned char *at = (unsigned char *)valid; *at; at++) {
        bool c1_control = at[0] == 0xC2 && at[1] < 0xA0;
        if (*at == '\n' || *at == '\t')
            buffer_add(&out, keep_lines ? (const char *)at : " ", 1);
        else if (*at < ' ' || *at == 0x7F || c1_control)
            buffer_format(&out, "\\x%02x", c1_control ? *++at : *at);
        else
            buffer_add(&out, at, 1);
    }
    return buffer_take(&out);
}

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_';
}

char *text_replace(const char *text, const char *from, const char *to, bool whole_word)
{
    buffer out = {0};
    size_t length = strlen(from);
    const char *rest = text;
    for (const char *hit; length && (hit = strstr(rest, from)); rest = hit + length) {
        bool inside_word = (hit > text && is_word_byte(hit[-1]) && is_word_byte(*from)) ||
                           is_word_byte(hit[length]);
        buffer_add(&out, rest, hit - rest);
        buffer_text(&out, whole_word && inside_word ? from : to);
    }
    buffer_text(&out, rest);
    return buffer_take(&out);
}

bool text_to_integer(const char *text, int64_t *number)
{
    if (!text || !*text || isspace((unsigned char)*text))
        return false;
    char *end;
    errno = 0;
    *number = strtoll(text, &end, 10);
    return !*end && !errno;
}

bool text_to_number(const char *text, double *number)
{
    if (!text || !*text || text[strspn(text, "0123456789+-.eE")])
        return false;
    char *end;
    *number = strtod(text, &end);
    return !*end && isfinite(*number);
}
