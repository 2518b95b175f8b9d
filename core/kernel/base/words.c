#include "base/words.h"

#include <ctype.h>

#define BLANKS " \t\r\n"
enum { LONGEST_SUGGESTED = 64, MOST_LISTED = 40 };

json_t *words_split_command(const char *text, failure *why)
{
    AUTO_JSON json_t *words = json_array();
    for (const char *at = text + strspn(text, BLANKS); *at; at += strspn(at, BLANKS)) {
        AUTO_BUFFER buffer word = {0};
        for (; *at && !strchr(BLANKS, *at); at++) {
            if (*at != '"' && *at != '\'') {
                buffer_add(&word, at, 1);
                continue;
            }
            const char *close = strchr(at + 1, *at);
            if (!close) {
                failure_set(why, "the quote %c is never closed; close it, or write a list of words",
                            *at);
                return NULL;
            }
            buffer_add(&word, at + 1, close - at - 1);
            at = close;
        }
        value_push(words, value_text(buffer_view(&word)));
    }
    return json_incref(words);
}

json_t *words_split(const char *text, const char *separators)
{
    json_t *words = json_array();
    for (const char *at = text; at && *at; at += *at != '\0') {
        const char *start = at;
        at += strcspn(at, separators);
        const char *end = at;
        while (start < end && isspace((unsigned char)*start))
            start++;
        while (end > start && isspace((unsigned char)end[-1]))
            end--;
        if (end > start) {
            AUTO_FREE char *word = text_slice(start, end - start);
            value_push(words, value_text(word));
        }
    }
    return words;
}

char *words_join(const json_t *words, const char *separator)
{
    buffer out = {0};
    EACH_ITEM (word, words) {
        AUTO_FREE char *shown = value_show(word);
        buffer_format(&out, "%s%s", word_index ? separator : "", shown);
    }
    return buffer_take(&out);
}

char *words_enumerate(const json_t *words)
{
    buffer out = {0};
    EACH_ITEM (word, words) {
        buffer_separate(&out, word_index + 1 < json_array_size(words) ? ", " : " and ");
        buffer_text(&out, json_string_value(word));
    }
    return buffer_take(&out);
}

static bool needs_quotes(const char *word)
{
    for (const char *at = word; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("_-+=.,/:@%", *at))
            return true;
    return !*word;
}

char *words_quote(const json_t *words)
{
    buffer out = {0};
    EACH_ITEM (item, words) {
        AUTO_FREE char *word = value_show(item);
        AUTO_FREE char *escaped = text_replace(word, "'", "'\\''", false);
        buffer_separate(&out, " ");
        buffer_format(&out, needs_quotes(word) ? "'%s'" : "%s", escaped);
    }
    return buffer_take(&out);
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Edits between two names, with a swap of neighbours as one and case ignored. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strlen(a), columns = strlen(b);
    if (rows > LONGEST_SUGGESTED || columns > LONGEST_SUGGESTED)
        return SIZE_MAX;
    size_t cost[LONGEST_SUGGESTED + 1][LONGEST_SUGGESTED + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            bool differs = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            cost[i][j] =
                smaller(cost[i - 1][j - 1] + differs, smaller(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = smaller(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[rows][columns];
}

char *words_suggest(const char *typed, const json_t *known)
{
    const char *nearest = NULL;
    size_t best = strlen(typed) / 3 + 2;
    EACH_ITEM (item, known) {
        const char *name = text_or(json_string_value(item), "");
        size_t distance = edit_distance(typed, name);
        if (strlen(typed) >= 4 && strstr(name, typed))
            distance = smaller(distance, 2);
        if (distance < best && distance < strlen(name)) {
            best = distance;
            nearest = name;
        }
    }
    if (nearest)
        return text_format(" (did you mean \"%s\"?)", nearest);
    if (!json_array_size(known) || json_array_size(known) > MOST_LISTED)
        return text_copy("");
    AUTO_FREE char *names = words_join(known, ", ");
    return text_format(" (known: %s)", names);
}

bool words_unknown(failure *why, const char *place, const char *kind, const char *typed,
                   const json_t *known)
{
    AUTO_FREE char *hint = words_suggest(typed, known);
    return FAIL(why, "%s%sunknown %s \"%s\"%s", text_or(place, ""), place ? ": " : "", kind, typed,
                hint);
}
