#include "program/qualifiers.h"

#include "kit/kit.h"
#include "program/units.h"

#include <string.h>

/* These look at capture_surroundings(). Their groups are what the figure has lost. */
static const struct {
    const char *regex, *fault;
} qualifiers[] = {
    {"(?<before>[\\d.]*\\d(?:\\h?[\\pL/%]+)?\\h*\\(?(?:\\x{b1}|\\+/?[-\\x{2212}]|\\+/?(?=\\n-))"
     "\\h*)\\n.*\\n",
     "is a deviation; take the mean, as ([0-9.]+) ± does, or write the sign before the group if "
     "you want the deviation"},
    /* Arrows, tags, brackets and a prompt are no bounds. */
    {"(?<before>(?:(?<!<)<=?|[\\x{2264}\\x{2265}]|(?<![^\\h:(])>=|(?<=:\\h)>)\\h?|(?<![^\\h:(])>)"
     "\\n.*\\n(?![^<]*>)",
     "is only a bound; have the program print the figure itself, or write the sign before the "
     "group if it is no bound"},
    {"\\n.*\\n\\h?(?<after>(?<multiplier>[kKMG]|B(?!/)|thousand|[mb]illion)\\h?)"
     "(?:tok(?:en)?s?|t(?=/)|it(?:er|em)?s?|ops?|req(?:uest)?s?|samples?|(?=/s))" UNITS_END,
     "has lost its multiplier; have the program print it in full, or write the multiplier in "
     "`unit` if it never changes"},
};

/* A pattern that needs a qualifier means it. One that finds the figure without it overlooked it. */
static bool is_overlooked(const bfw_host *h, const capture *figure, const bfw_value *lost)
{
    const char *before = member_text(h, lost, "before"), *after = member_text(h, lost, "after");
    const char *rest = figure->line + figure->value.end, *cut = strstr(rest, after);
    size_t start = figure->value.start - strlen(before);
    const char *text = place_text(h, figure->line, figure->value);
    capture bare = *figure;
    bare.line = h->format("%.*s%s%.*s%s", (int)start, figure->line, text, (int)(cut - rest), rest,
                          cut + strlen(after));
    bare.value = (place){start, start + strlen(text)};
    bare.from = figure->from < start ? figure->from : start;
    return capture_recurs(&bare);
}

static bool is_declared(const bfw_host *h, const bfw_value *lost, const char *unit)
{
    const char *multiplier = text_at(h, lost, "multiplier");
    return unit && multiplier && h->match(h->format("(?i)\\A%s", multiplier), unit);
}

const char *qualifiers_fault(const bfw_host *h, const capture *figure, const char *unit)
{
    const char *around = capture_surroundings(h, figure);
    for (size_t i = 0; i < sizeof qualifiers / sizeof *qualifiers; i++) {
        const bfw_value *lost = h->match(qualifiers[i].regex, around);
        if (lost && !is_declared(h, lost, unit) && is_overlooked(h, figure, lost))
            return qualifiers[i].fault;
    }
    /* Seconds after a colon have lost their minutes, even if the pattern spells the colon out. */
    if (h->match("(?<![\\w.])(?=[0:]*[1-9]\\d*:)[\\d:]+:\\n[0-5]\\d(?:\\.\\d+)?\\n", around) &&
        units_is_seconds(h, unit))
        return "has lost its minutes; have the program print it in one unit";
    const char *inverse = units_inverse(h, unit, strrchr(around, '\n') + 1);
    return inverse ? h->format("is in %s, the other way round from %s; correct `unit`, or have the "
                               "program print one unit only",
                               inverse, unit)
                   : NULL;
}
