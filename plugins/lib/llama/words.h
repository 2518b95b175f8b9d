/* Lists of words, held as the host's values. */
#ifndef LLAMA_WORDS_H
#define LLAMA_WORDS_H

#include <bfw/plugin.h>
#include <stdbool.h>

/* Whether both are given, and equal. */
bool text_is(const char *text, const char *other);

/* The text of a map's member, or NULL. */
const char *text_at(const bfw_host *host, const bfw_value *map, const char *key);

/* `text` with every `from` turned into `to`. */
const char *text_swap(const bfw_host *host, const char *text, char from, char to);

/* "1.5 GiB". */
const char *text_of_bytes(const bfw_host *host, int64_t bytes);

bfw_value *map_copy(const bfw_host *host, const bfw_value *map);

/* Appends `word`, and `next` unless it is NULL. */
void words_add(const bfw_host *host, bfw_value *words, const char *word, const char *next);
void words_extend(const bfw_host *host, bfw_value *words, const char *const *more);
bool words_have(const bfw_host *host, const bfw_value *words, const char *word);

/* The parts of `text`, which may be NULL, between any of `separators`. None is empty. */
bfw_value *words_split(const bfw_host *host, const char *text, const char *separators);
const char *words_join(const bfw_host *host, const bfw_value *words, const char *separator);

/* The words as a shell would take them. */
const char *words_quote(const bfw_host *host, const bfw_value *words);

#endif
