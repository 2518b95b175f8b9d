#include "words.h"

#include <string.h>

bool text_is(const char *text, const char *other)
{
    return text && other && strcmp(text, other) == 0;
}

const char *text_at(const bfw_host *host, const bfw_value *map, const char *key)
{
    return host->text(host->get(map, key));
}

const char *text_swap(const bfw_host *host, const char *text, char from, char to)
{
    char *copy = host->alloc(strlen(text) + 1);
    for (size_t i = 0; text[i]; i++)
        copy[i] = text[i] == from ? to : text[i];
    return copy;
}

const char *text_of_bytes(const bfw_host *host, int64_t bytes)
{
    double mebibytes = (double)bytes / (1 << 20);
    return mebibytes < 1024 ? host->format("%.1f MiB", mebibytes)
                            : host->format("%.1f GiB", mebibytes / 1024);
}

bfw_value *map_copy(const bfw_host *host, const bfw_value *map)
{
    bfw_value *copy = host->new_map();
    for (const char *key = NULL; (key = host->next_key(map, key));)
        host->put(copy, key, host->get(map, key));
    return copy;
}

void words_add(const bfw_host *host, bfw_value *words, const char *word, const char *next)
{
    host->push(words, host->new_text(word));
    if (next)
        host->push(words, host->new_text(next));
}

void words_extend(const bfw_host *host, bfw_value *words, const char *const *more)
{
    for (; *more; more++)
        words_add(host, words, *more, NULL);
}

bool words_have(const bfw_host *host, const bfw_value *words, const char *word)
{
    for (size_t i = 0; i < host->count(words); i++)
        if (text_is(host->text(host->at(words, i)), word))
            return true;
    return false;
}

bfw_value *words_split(const bfw_host *host, const char *text, const char *separators)
{
    bfw_value *words = host->new_list();
    while (text && *(text += strspn(text, separators))) {
        size_t length = strcspn(text, separators);
        words_add(host, words, host->format("%.*s", (int)length, text), NULL);
        text += length;
    }
    return words;
}

const char *words_join(const bfw_host *host, const bfw_value *words, const char *separator)
{
    const char *const *parts = host->words(words);
    size_t size = 1;
    for (size_t i = 0; parts[i]; i++)
        size += strlen(separator) + strlen(parts[i]);
    char *joined = host->alloc(size), *end = joined;
    for (size_t i = 0; parts[i]; i++)
        end = stpcpy(stpcpy(end, i ? separator : ""), parts[i]);
    return joined;
}

static const char *quote(const bfw_host *host, const char *word)
{
    if (host->match("\\A[\\w@%+=:,./-]+\\z", word))
        return word;
    char *escaped = host->alloc(4 * strlen(word) + 1), *end = escaped;
    for (; *word; word++)
        end = *word == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, word, 1);
    return host->format("'%s'", escaped);
}

const char *words_quote(const bfw_host *host, const bfw_value *words)
{
    bfw_value *quoted = host->new_list();
    for (const char *const *word = host->words(words); *word; word++)
        words_add(host, quoted, quote(host, *word), NULL);
    return words_join(host, quoted, " ");
}
