#include "program/lookalikes.h"

#include "kit/kit.h"
#include "program/colours.h"

#include <string.h>

enum { EARLIER_LINES = 64, LONGEST_LINE = 500, MOST_MODELS = 32 };

#define UNIT "(?:it/s|s/it|[pnum\\x{b5}\\x{3bc}]?s|min|[mh]|[kKMGT]?i?B|[kKMGT]i?)(?!\\pL)"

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

static bool resembles(lookalikes *all, const bfw_value *model, const char *key, const char *line)
{
    const char *shape = text_at(all->host, model, key);
    /* The lead tells "tg128: 50" from "tg256: 40", which a pattern may leave out on purpose. */
    return shape && strncmp(line, shape, strcspn(shape, "#")) == 0 &&
           strstr(line, text_at(all->host, model, "lead")) && text_is(shape_of(all, line), shape);
}

static void judge_line(lookalikes *all, const bfw_value *model, const char *line)
{
    all->found |= resembles(all, model, "shape", line);
    all->found_closer |= resembles(all, model, "tail", line + strspn(line, " \t"));
}

void lookalikes_matched(lookalikes *all, const char *labels, const char *line, place lead)
{
    const bfw_host *host = all->host;
    if (host->get(all->models, labels) || host->count(all->models) == MOST_MODELS)
        return;
    while (lead.end > lead.start && line[lead.end - 1] == ' ')
        lead.end--;
    const char *text = lead.end > lead.start ? place_text(host, line, lead) : "";
    bfw_value *model = host->new_map();
    host->put(model, "lead", host->new_text(colours_drop(host, text)));
    host->put(model, "shape", host->new_text(shape_of(all, colours_drop(host, line))));
    if (strspn(line, " \t") < lead.start && host->match("^\\pL", text))
        host->put(model, "tail",
                  host->new_text(shape_of(all, colours_drop(host, line + lead.start))));
    host->put(all->models, labels, model);
    EACH_MEMBER (key, all->earlier)
        judge_line(all, model, text_at(host, all->earlier, key));
}

void lookalikes_missed(lookalikes *all, const char *line)
{
    const bfw_host *host = all->host;
    if (all->found || strlen(line) > LONGEST_LINE)
        return;
    host->put(all->earlier, host->format("%zu", all->earlier_count++ % EARLIER_LINES),
              host->new_text(line));
    EACH_MEMBER (labels, all->models)
        judge_line(all, host->get(all->models, labels), line);
}
