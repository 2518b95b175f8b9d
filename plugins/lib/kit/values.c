#include "kit.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const char *text_at(const bfw_host *host, const bfw_value *map, const char *key)
{
    return host->text(host->get(map, key));
}

const char *member_text(const bfw_host *host, const bfw_value *map, const char *key)
{
    const char *text = text_at(host, map, key);
    return text ? text : "";
}

void map_merge(const bfw_host *host, bfw_value *map, const bfw_value *more)
{
    EACH_MEMBER (key, more)
        host->put(map, key, host->get(more, key));
}

bfw_value *map_copy(const bfw_host *host, const bfw_value *map)
{
    bfw_value *copy = host->new_map();
    map_merge(host, copy, map);
    return copy;
}

const char *text_swap(const bfw_host *host, const char *text, char from, char to)
{
    char *copy = host->alloc(strlen(text) + 1);
    for (size_t i = 0; text[i]; i++)
        copy[i] = text[i] == from ? to : text[i];
    return copy;
}

const char *text_lower(const bfw_host *host, const char *text)
{
    char *lower = host->alloc(strlen(text) + 1);
    for (size_t i = 0; text[i]; i++)
        lower[i] = (char)tolower((unsigned char)text[i]);
    return lower;
}

const char *text_of_bytes(const bfw_host *host, int64_t bytes)
{
    double mebibytes = (double)bytes / (1 << 20);
    return mebibytes < 1024 ? host->format("%.1f MiB", mebibytes)
                            : host->format("%.1f GiB", mebibytes / 1024);
}

FILE *draft_start(struct draft *draft)
{
    draft->out = open_memstream(&draft->data, &draft->length);
    if (!draft->out)
        abort(); /* out of memory */
    return draft->out;
}

const char *draft_finish(const bfw_host *host, struct draft *draft)
{
    if (fclose(draft->out) != 0)
        abort();
    const char *text = host->format("%s", draft->data);
    free(draft->data);
    return text;
}

void import_warn_partial(const bfw_host *host, const char *warning)
{
    host->warn(host, warning);
    host->reply(host, host->parse_json("{\"partial\": true}"));
}
