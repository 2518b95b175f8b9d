#include "text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

/* Reads the character at `text` and returns its length in bytes. */
static size_t decode(const char *text, int32_t *code)
{
    utf8proc_ssize_t length = utf8proc_iterate((const uint8_t *)text, -1, code);
    if (length > 0)
        return (size_t)length;
    *code = 0xFFFD;
    return 1;
}

static bool is_line_break_or_tab(int32_t code)
{
    return code == '\t' || code == '\n' || code == '\r' || code == 0x2028 || code == 0x2029;
}

/* These reorder the rest of the line, figures included. */
static bool sets_direction(int32_t code)
{
    return (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

static bool is_control(int32_t code)
{
    return text_is_control(code) || is_line_break_or_tab(code) || sets_direction(code);
}

static bool has_controls(const char *text)
{
    int32_t code = ' ';
    while (*text && !is_control(code))
        text += decode(text, &code);
    return is_control(code);
}

const char *text_visible(const bfw_host *host, const char *text, const char *kept)
{
    if (!has_controls(text))
        return text;
    struct draft draft;
    FILE *out = draft_start(&draft);
    while (*text) {
        int32_t code;
        size_t length = decode(text, &code);
        if (!is_control(code) || strchr(kept, *text))
            fwrite(text, 1, length, out);
        else if (is_line_break_or_tab(code))
            fputc(' ', out);
        else
            fprintf(out, code < 0x100 ? "\\x%02x" : "\\u%04x", (unsigned)code);
        text += length;
    }
    return draft_finish(host, &draft);
}

const char *text_line(const bfw_host *host, const char *text)
{
    const char *start = NULL, *end = NULL, *at = text_visible(host, text ? text : "", "");
    while (*at) {
        int32_t code;
        size_t length = decode(at, &code);
        if (utf8proc_category(code) != UTF8PROC_CATEGORY_ZS) {
            start = start ? start : at;
            end = at + length;
        }
        at += length;
    }
    if (!start)
        return "";
    return *end ? host->format("%.*s", (int)(end - start), start) : start;
}

static size_t character_width(int32_t code)
{
    /* utf8proc gives spacing marks no room, but wcwidth and terminals do. */
    if (utf8proc_category(code) == UTF8PROC_CATEGORY_MC)
        return 1;
    return (size_t)utf8proc_charwidth(code);
}

size_t text_width(const char *text, size_t length)
{
    size_t width = 0;
    for (const char *end = text + length; text < end;) {
        int32_t code;
        text += decode(text, &code);
        width += character_width(code);
    }
    return width;
}

static bool is_figure(const char *word)
{
    return isdigit((unsigned char)word[strspn(word, "([+-")]);
}

size_t text_widest_word(const char *text, bool figures_only)
{
    size_t widest = 0;
    while (*text) {
        size_t length = strcspn(text, " ");
        size_t width = !figures_only || is_figure(text) ? text_width(text, length) : 0;
        widest = width > widest ? width : widest;
        text += length + strspn(text + length, " ");
    }
    return widest;
}

static bool within_number(const char *at)
{
    return strchr("0123456789.+-", at[-1]) && strchr("0123456789.", at[0]);
}

/* Where to end a line that must end by `limit`. */
static const char *best_break(const char *start, const char *limit)
{
    for (const char *at = limit; at > start; at--)
        if (*at == ' ')
            return at;
    const char *middle = start + (limit - start) / 2;
    for (const char *at = limit; at > middle; at--)
        if (strchr("/,;:=_-", at[-1]) && !within_number(at))
            return at;
    const char *at = limit;
    while (at > start && within_number(at))
        at--;
    return at > start ? at : limit;
}

size_t text_take_line(const char **text, size_t width)
{
    const char *start = *text, *end = start;
    for (size_t used = 0; *end;) {
        int32_t code;
        size_t length = decode(end, &code);
        used += character_width(code);
        if (used > width && end > start)
            break;
        end += length;
    }
    if (*end)
        end = best_break(start, end);
    *text = end + strspn(end, " ");
    while (end > start && end[-1] == ' ')
        end--;
    return (size_t)(end - start);
}

void text_repeat(FILE *out, const char *piece, size_t times)
{
    while (times-- > 0)
        fputs(piece, out);
}
