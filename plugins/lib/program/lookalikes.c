#include "program/lookalikes.h"

#include "kit/kit.h"

#include <string.h>

enum { EARLIER_LINES = 64, LONGEST_LINE = 500 };

#define UNIT "(?:it/s|s/it|[num\\x{b5}\\x{3bc}]?s|min|[mh]|[kKMGT]?i?B|[kKMGT]i?)(?!\\pL)"

lookalikes lookalikes_start(const bfw_host *h)
{
    const char *quantity =
        "\\h*+(?:[<>~-]=?\\h?)?(?:(?:\\h?\\d[\\d.:]*+(?:\\h?" UNIT ")?)++|N/A|n/a)";
    return (lookalikes){h, search_compile(quantity), h->new_map(), h->new_map()};
}

void lookalikes_free(lookalikes *all)
{
    search_free(&all->quantities);
}

/* `line` with one mark for each number, whatever its padding, sign and scale. */
static const char *shape_of(lookalikes *all, const char *line)
{
    const char *shape = search_replace(all->host, &all->quantities, "0", line, "#");
    return shape ? shape : line;
}

void lookalikes_matched(lookalikes *all, const char *line, place lead)
{
    const bfw_host *host = all->host;
    if (host->count(all->model))
        return;
    while (lead.end > lead.start && line[lead.end - 1] == ' ')
        lead.end--;
    host->put(all->model, "lead",
              host->new_text(lead.end > lead.start ? place_text(host, line, lead) : ""));
    host->put(all->model, "shape", host->new_text(shape_of(all, line)));
    EACH_MEMBER (key, all->earlier)
        lookalikes_missed(all, text_at(host, all->earlier, key));
}

void lookalikes_missed(lookalikes *all, const char *line)
{
    const bfw_host *h = all->host;
    if (all->found || strlen(line) > LONGEST_LINE)
        return;
    const char *shape = text_at(h, all->model, "shape");
    if (!shape)
        h->put(all->earlier, h->format("%zu", all->earlier_count++ % EARLIER_LINES),
               h->new_text(line));
    /* The lead tells "tg128: 50" from "tg256: 40", which a pattern may leave out on purpose. */
    else if (strncmp(line, shape, strcspn(shape, "#")) == 0 &&
             strstr(line, text_at(h, all->model, "lead")))
        all->found = text_is(shape_of(all, line), shape);
}
