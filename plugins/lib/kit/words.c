#include "kit.h"

#include <string.h>

void words_add(const bfw_host *host, bfw_value *words, const char *word, const char *next)
{
    host->push(words, host->new_text(word));
    if (next)
        host->push(words, host->new_text(next));
}

void words_add_once(const bfw_host *host, bfw_value *words, const char *word)
{
    if (!words_have(host, words, word))
        words_add(host, words, word, NULL);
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

const char *words_quote(const bfw_host *host, const bfw_value *words)
{
    struct draft draft;
    FILE *out = draft_start(&draft);
    const char *const *parts = host->words(words);
    for (size_t i = 0; parts[i]; i++) {
        fputs(i ? " " : "", out);
        text_print_quoted(out, parts[i], QUOTE_FOR_SH);
    }
    return draft_finish(host, &draft);
}
