#include "html/data/value.h"

#include <stdlib.h>
#include <string.h>

const bfw_host *host;

const char *value_text(const bfw_value *value)
{
    if (host->type(value) == BFW_NONE)
        return "";
    const char *text = host->text(value);
    return text ? text : host->to_json(value, 0);
}

const char *shown_at(const bfw_value *map, const char *key)
{
    return value_text(host->get(map, key));
}

double number_at(const bfw_value *map, const char *key)
{
    return host->number(host->get(map, key));
}

bool flag_at(const bfw_value *map, const char *key)
{
    return host->integer(host->get(map, key)) != 0;
}

bool shown_is(const bfw_value *map, const char *key, const char *text)
{
    return strcmp(shown_at(map, key), text) == 0;
}

const bfw_value *value_indexed(const bfw_value *list, const bfw_value *map, const char *key)
{
    const bfw_value *index = host->get(map, key);
    return index ? host->at(list, (size_t)host->integer(index)) : NULL;
}

void value_gather(bfw_value *groups, const char *key, const bfw_value *item)
{
    bfw_value *group = (bfw_value *)host->get(groups, key);
    if (!group) {
        group = host->new_list();
        host->put(groups, key, group);
    }
    host->push(group, item);
}

struct ranked {
    double key;
    size_t index;
};

static int by_key(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

const bfw_value *value_sorted(const bfw_value *list, const char *key)
{
    size_t count = host->count(list);
    struct ranked *ranks = host->alloc((count + 1) * sizeof *ranks);
    for (size_t i = 0; i < count; i++)
        ranks[i] = (struct ranked){number_at(host->at(list, i), key), i};
    qsort(ranks, count, sizeof *ranks, by_key);

    bfw_value *sorted = host->new_list();
    for (size_t i = 0; i < count; i++)
        host->push(sorted, host->at(list, ranks[i].index));
    return sorted;
}

const char *text_join(const char *first, const char *separator, const char *second)
{
    if (!*first || !*second)
        return *first ? first : second;
    return host->format("%s%s%s", first, separator, second);
}
