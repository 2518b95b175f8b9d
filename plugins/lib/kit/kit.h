/* Small things that most plugins need. What is returned lives until the hook ends. */
#ifndef KIT_H
#define KIT_H

#include "text.h"

#include <bfw/plugin.h>

/* Both loops need a `host` in scope. The position of `item` is `item_index`. */
#define EACH_ITEM(item, list)                                                                      \
    for (const bfw_value *item##_list = (list), *(item) = NULL; item##_list; item##_list = NULL)   \
        for (size_t item##_index = 0; item##_index < host->count(item##_list) &&                   \
                                      ((item) = host->at(item##_list, item##_index), true);        \
             item##_index++)

/* `map` is evaluated at every turn. Null members are visited too. */
#define EACH_MEMBER(key, map)                                                                      \
    for (const char *(key) = host->next_key(map, NULL); key; (key) = host->next_key(map, key))

/* Seconds on the clock of a record's spans. */
double seconds_now(void);

/* What `prepare` derived under this key, or NULL. */
const bfw_value *case_derived(const bfw_host *host, const char *key);
/* Whether a wrong output is to make the case invalid, and not only to warn. */
bool case_verifies(const bfw_host *host);

/* The text of a map's member, or NULL. */
const char *text_at(const bfw_host *host, const bfw_value *map, const char *key);

/* As text_at(), but empty where there is none. */
const char *member_text(const bfw_host *host, const bfw_value *map, const char *key);

/* Puts every member of `more` into `map`. */
void map_merge(const bfw_host *host, bfw_value *map, const bfw_value *more);
bfw_value *map_copy(const bfw_host *host, const bfw_value *map);

/* `text` with every `from` turned into `to`. */
const char *text_swap(const bfw_host *host, const char *text, char from, char to);
const char *text_lower(const bfw_host *host, const char *text);

/* "1.5 GiB", or "512.0 MiB" below one GiB. */
const char *text_of_bytes(const bfw_host *host, int64_t bytes);

/* A text that is printed piece by piece into the stream that draft_start() returns. */
struct draft {
    FILE *out;
    char *data;
    size_t length;
};

FILE *draft_start(struct draft *draft);
const char *draft_finish(const bfw_host *host, struct draft *draft);

/* Appends `word` to a list, and `next` unless it is NULL. */
void words_add(const bfw_host *host, bfw_value *words, const char *word, const char *next);
void words_add_once(const bfw_host *host, bfw_value *words, const char *word);
void words_extend(const bfw_host *host, bfw_value *words, const char *const *more);
bool words_have(const bfw_host *host, const bfw_value *words, const char *word);

/* The parts of `text`, which may be NULL, between any of `separators`. None is empty. */
bfw_value *words_split(const bfw_host *host, const char *text, const char *separators);
const char *words_join(const bfw_host *host, const bfw_value *words, const char *separator);

/* The words as a shell would take them. */
const char *words_quote(const bfw_host *host, const bfw_value *words);

/* From an importer's `read`: warns of something that is lost, on which no gate may pass. */
void import_warn_partial(const bfw_host *host, const char *warning);

#endif
