#include "program/wording.h"

#include "kit/kit.h"
#include "program/colours.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NUMBERS = 16, LEAST_SIZE = 4, LETTERS_AFTER = 24 };

#define PERCENTILE                                                                                 \
    "(?i)(?<![a-z\\d])p\\d\\d[\\d.]*(?![a-z\\d])|"                                                 \
    "[\\d.]+(?:th|%)(?=[ _-]?(?:percentile|ile|latency))"
/* The digits in the name of one of Go's or Google's benchmarks are no counter. */
#define BENCHMARK_NAME "^(?:Benchmark[A-Z_]|BM_)\\S+"
/* Nor is the value of a setting that benchmarks sweep. */
#define SETTING                                                                                    \
    "(?i)(?<![a-z])(?:threads|depth|ctx|context|users|concurrency|batch[_ ]?size|ngl)[\"' "        \
    "]*[=:]? *\\d+"
#define HEADING "(?i)^\\W*(?:(?<warmup>warm(?:ing)?[ -]?up)|benchmark(?:ing)?|measuring)\\W*$"
#define STAGE                                                                                      \
    "(?i)^\\W*(?:(?<prefill>prefill|prompt)|decod(?:e|ing)|generation)(?: phase| "                 \
    "processing)?\\W*$"

wording wording_start(const bfw_host *h)
{
    /* Before the figure, counters and times do not count. After it, neither do hashes, nor the
     * units of other numbers, which change with their size. */
    return (wording){h,
                     search_compile("(?:" BENCHMARK_NAME "|" SETTING "|" PERCENTILE
                                    ")(*SKIP)(*F)|\\d[[:alnum:]]*|[^[:alpha:]]"),
                     search_compile("(?:" SETTING "|" PERCENTILE
                                    ")(*SKIP)(*F)|\\b[a-f]*\\d\\w*(?: ?[\\pL/]++)?"
                                    "|[^[:alpha:]]")};
}

void wording_free(wording *all)
{
    search_free(&all->noise_before);
    search_free(&all->noise_after);
}

void wording_line(wording *all, const char *line)
{
    const bfw_value *heading = all->host->match(HEADING, line);
    if (heading)
        all->phase = all->host->get(heading, "warmup") ? "warm-up" : "benchmark";
    if ((heading = all->host->match(STAGE, line)))
        all->stage = all->host->get(heading, "prefill") ? "prefill" : "decode";
}

static const char *without(const bfw_host *h, search *noise, const char *text)
{
    const char *rest = search_replace(h, noise, "0", text, "");
    return rest ? rest : text;
}

/* The number of `digits` digits at `at` if it may be a size, or else 0. */
static int64_t size_at(const char *line, size_t at, size_t digits)
{
    const char *start = line + at, *end = start + digits;
    bool is_part = (at > 1 && strchr(":.,/-", start[-1]) && isdigit((unsigned char)start[-2])) ||
                   (*end && strchr(":.,/-", *end) && isdigit((unsigned char)end[1]));
    int64_t number = is_part || *start == '0' ? 0 : strtoll(start, NULL, 10);
    return number & (number - 1) ? 0 : number;
}

/* Keeps the least and the greatest size at each place among a line's numbers. */
static void add_sizes(const bfw_host *h, bfw_value *seen, const char *line)
{
    size_t at = strcspn(line, "0123456789");
    for (size_t nth = 0; line[at] && nth < MOST_NUMBERS; nth++) {
        size_t digits = strspn(line + at, "0123456789");
        int64_t size = size_at(line, at, digits);
        const char *least = h->format("least %zu", nth), *most = h->format("most %zu", nth);
        if (!h->get(seen, least) || size < h->integer(h->get(seen, least)))
            h->put(seen, least, h->new_integer(size));
        if (size > h->integer(h->get(seen, most)))
            h->put(seen, most, h->new_integer(size));
        at += digits + strcspn(line + at + digits, "0123456789");
    }
}

void wording_add(wording *all, bfw_value *seen, const char *line, place figure)
{
    const bfw_host *h = all->host;
    const char *before = colours_drop(h, h->format("%.*s", (int)figure.start, line)),
               *after = colours_drop(h, line + figure.end);
    const char *letters = h->format("%s %s %.*s", all->stage ? all->stage : "",
                                    without(h, &all->noise_before, before), LETTERS_AFTER,
                                    without(h, &all->noise_after, after));
    const char *first = text_at(h, seen, "letters");
    if (!first)
        h->put(seen, "letters", h->new_text(letters));
    else if (!text_is(first, letters))
        h->put(seen, "differs", h->new_bool(1));
    add_sizes(h, seen, h->format("%s %s", before, after));
    if (all->phase)
        h->put(seen, all->phase, h->new_bool(1));
}

bool wording_has_warmup(const bfw_host *h, const bfw_value *seen)
{
    return h->get(seen, "warm-up") && h->get(seen, "benchmark");
}

bool wording_differs(const bfw_host *h, const bfw_value *seen)
{
    return h->get(seen, "differs") != NULL;
}

bool wording_has_sizes(const bfw_host *h, const bfw_value *seen)
{
    for (size_t nth = 0; nth < MOST_NUMBERS && !wording_differs(h, seen); nth++) {
        int64_t least = h->integer(h->get(seen, h->format("least %zu", nth))),
                most = h->integer(h->get(seen, h->format("most %zu", nth)));
        if (least > 0 && most > least && most >= LEAST_SIZE)
            return true;
    }
    return false;
}
