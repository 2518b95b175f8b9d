#include "program/patterns.h"

#include "program/colours.h"

/* In order of precedence. */
static const struct {
    const char *param;
    int32_t status;
    bool required;
    const char *reason; /* a format for the line, or for the regex where none matched */
} kinds[PATTERN_KINDS] = {
    {"unavailable", BFW_SKIPPED, false, "%.300s"},
    {"oom", BFW_OOM, false, "%.300s"},
    {"reject", BFW_INVALID, false,
     "the line \"%.300s\" matches `reject`; mend its cause, or set verify = false"},
    {"expect", BFW_INVALID, true,
     "no line matches `expect` \"%s\"; see `bfw log` for what ran, or set verify = false"},
};

static const char *fault_in(const bfw_host *h, const bfw_value *pattern)
{
    if (h->type(pattern) != BFW_STRING || !*h->text(pattern))
        return "a pattern must be a string that is not empty";
    const char *why = h->check_regex(h->text(pattern), NULL);
    return why ? h->format("bad pattern \"%s\": %s", h->text(pattern), why) : NULL;
}

int32_t patterns_check(const bfw_host *h)
{
    for (int kind = 0; kind < PATTERN_KINDS; kind++) {
        const bfw_value *list = h->get(h->params, kinds[kind].param);
        for (size_t i = 0; i < h->count(list); i++) {
            const char *why = fault_in(h, h->at(list, i));
            if (why)
                return h->refuse(h, kinds[kind].param, why);
        }
    }
    return BFW_OK;
}

patterns patterns_start(const bfw_host *h)
{
    patterns all = {.host = h, .first_lines = h->new_map()};
    for (int kind = 0; kind < PATTERN_KINDS; kind++) {
        all.regexes[kind] = h->words(h->get(h->params, kinds[kind].param));
        all.any |= all.regexes[kind][0] != NULL;
    }
    return all;
}

void patterns_line(patterns *all, const char *line)
{
    const bfw_host *h = all->host;
    const char *plain = colours_drop(h, line);
    for (int kind = 0; kind < PATTERN_KINDS; kind++)
        for (const char *const *regex = all->regexes[kind]; *regex; regex++)
            if (!h->get(all->first_lines, *regex) &&
                (h->match(*regex, line) || (plain != line && h->match(*regex, plain))))
                h->put(all->first_lines, *regex, h->new_text(plain));
}

program_finding patterns_judge(const patterns *all)
{
    const bfw_host *h = all->host;
    for (int kind = 0; kind < PATTERN_KINDS; kind++)
        for (const char *const *regex = all->regexes[kind]; *regex; regex++) {
            const char *line = h->text(h->get(all->first_lines, *regex));
            if (kinds[kind].required == !line)
                return (program_finding){kinds[kind].status,
                                         h->format(kinds[kind].reason, line ? line : *regex)};
        }
    return (program_finding){BFW_OK, NULL};
}
