#include "program/qualifiers.h"

#include "kit/kit.h"
#include "program/units.h"

#include <string.h>

#define GAP "(?:\\h|\\x1b\\[[\\d;]*m)*"
#define FIGURE "\\n.*\\n"
#define BEFORE(regex) "(?<before>" regex ")" FIGURE
#define AFTER(regex) FIGURE "(?<after>" regex ")"
/* A sign in another encoding than UTF-8 has become U+FFFD. */
#define PLUS_MINUS "(?:\\x{b1}|\\x{fffd}+|\\+/?[-\\x{2212}]|\\+/?(?=\\n-))"
#define ITEMS "(?:tok(?:en)?s?|t(?=/)|it(?:er|em)?s?|ops?|req(?:uest)?s?|samples?|(?=/s))"
#define PAIR_START "(?<![\\w./])"
#define NUMERATOR PAIR_START "\\n\\d+\\n(?<after>/\\d++)(?![./]\\d)"

#define UNITS_REMEDY "correct `unit`, or have the program print one unit only"
#define BOUND                                                                                      \
    "is only a bound; have the program print the figure itself, or write the sign in the pattern " \
    "if it is no bound"
#define MULTIPLIER                                                                                 \
    "has lost its multiplier; have the program print it in full, or write the multiplier in "      \
    "`unit` if it never changes"
#define PART_OF_FRACTION                                                                           \
    "is only part of a fraction; have the program print a decimal, or write the slash in the "     \
    "pattern if it parts two"
#define PART_OF_CLOCK                                                                              \
    "is only the start of a duration; have the program print it in one unit, or let the pattern "  \
    "take the seconds"

/* The regex looks at capture_surroundings(), and its groups are what the figure has lost. */
typedef struct {
    const char *regex, *message;
    const char *other; /* what is tried in place of the group `after`, if anything */
} qualifier;

static const qualifier faults[] = {
    {BEFORE("[\\d.]*\\d" GAP "(?:[\\pL/%\\x{fffd}]+" GAP ")?\\(?" PLUS_MINUS GAP),
     "is a deviation; take the mean, as ([0-9.]+) ± does, or write the sign before the group if "
     "you want the deviation"},
    /* Arrows, tags, brackets and a prompt are no bounds. */
    {BEFORE("(?<!<)<=?" GAP) "(?![^<]*(?<![-=])>)", BOUND},
    {BEFORE("(?:[\\x{2264}\\x{2265}]|(?<![^\\h:(])>(?:=|(?=\\n))|(?<=[:(]|[\\w:=]\\h)>)" GAP),
     BOUND},
    {BEFORE("\\b(?i:(?:less|more|greater|fewer) than|at least|at most|up to)\\h" GAP), BOUND},
    {AFTER("\\+") "(?:\\h\\pL|$)", BOUND},
    {AFTER("(?<multiplier>[kKMGTg]|[KMGT]i)") "(?![\\pL\\d]|(?<=T)/)", MULTIPLIER},
    {AFTER("\\h(?<multiplier>[kKMG]|[KMGT]i|thousand|[mb]illion)") "(?!-|/(?!s))" UNITS_END,
     MULTIPLIER},
    {AFTER("\\h?(?<multiplier>[kKMG]|B(?!/))\\h?") ITEMS UNITS_END, MULTIPLIER},
    {PAIR_START BEFORE("\\d+/(?=\\n\\d+\\n)") "(?!/\\d)", PART_OF_FRACTION},
    {AFTER("\\h?[\\x{bc}-\\x{be}\\x{2150}-\\x{215e}]"), PART_OF_FRACTION},
    /* The seconds of 0:01.5 are all of it, but its zero is not. ps and Slurm write days as 1-. */
    {"\\n0+\\n(?=[0:.]*[1-9])(?<after>(?::[0-5]\\d){1,2}(?!\\d)(?:\\.\\d+)?)", PART_OF_CLOCK},
    {"(?<![\\w-])\\n\\d+\\n(?<after>-\\d\\d(?::[0-5]\\d){2})", PART_OF_CLOCK},
    {NULL},
};

/* Ordinary output has these too, with another meaning. */
static const qualifier doubts[] = {
    {"(?<!\\S)" BEFORE(">\\h+"),
     "a figure after \">\" was counted, although it may be only a bound; "
     "write the sign in the pattern if it is a prompt"},
    {NUMERATOR, "of a pair such as 3/4 only the first number was counted; write the slash in the "
                "pattern if that is meant"},
    {NULL},
};

#define IN(unit) FIGURE "\\h?(?<after>" unit ")(?!\\pL)"
#define UNWATCHED                                                                                  \
    "the pattern takes a figure in any unit, and the program may change it; set `unit`"

/* Programs choose among these by the size of the figure. */
static const qualifier changing_units[] = {
    {IN("[pnum\\x{b5}\\x{3bc}]s(?:ec)?"), UNWATCHED, "s"},
    {IN("s/it"), UNWATCHED, "it/s"},
    {IN("it/s"), UNWATCHED, "s/it"},
    {IN("s"), UNWATCHED, "ms"},
    {IN("[KMT]iB"), UNWATCHED, "GiB"},
    {IN("GiB"), UNWATCHED, "MiB"},
    {IN("[kKMT]B"), UNWATCHED, "GB"},
    {IN("GB"), UNWATCHED, "MB"},
    {FIGURE "\\h?(?<after>[KM])(?:bits|elem)/", UNWATCHED, "G"},
    {FIGURE "\\h?(?<after>G)(?:bits|elem)/", UNWATCHED, "M"},
    {NULL},
};

/* A pattern that needs a qualifier means it. One that finds the figure without it overlooked it. */
static bool is_overlooked(const bfw_host *h, const capture *figure, const bfw_value *lost,
                          const char *other)
{
    const char *before = member_text(h, lost, "before"), *after = member_text(h, lost, "after");
    const char *rest = figure->line + figure->value.end, *cut = strstr(rest, after);
    size_t start = figure->value.start - strlen(before);
    const char *text = place_text(h, figure->line, figure->value);
    capture bare = *figure;
    bare.line = h->format("%.*s%s%.*s%s%s", (int)start, figure->line, text, (int)(cut - rest), rest,
                          other ? other : "", cut + strlen(after));
    bare.value = (place){start, start + strlen(text)};
    bare.from = figure->from < start ? figure->from : start;
    return capture_recurs(&bare);
}

static bool is_declared(const bfw_host *h, const bfw_value *lost, const char *unit)
{
    const char *multiplier = text_at(h, lost, "multiplier");
    return unit && multiplier && h->match(h->format("(?i)\\A%s", multiplier), unit);
}

static const char *first_lost(const bfw_host *h, const qualifier *kind, const capture *figure,
                              const char *unit)
{
    const char *around = capture_surroundings(h, figure);
    for (; kind->regex; kind++) {
        const bfw_value *lost = h->match(kind->regex, around);
        if (lost && !is_declared(h, lost, unit) && is_overlooked(h, figure, lost, kind->other))
            break;
    }
    return kind->message;
}

/* 45/50 may be a count out of a total, but a time or a rate is no count. */
static bool is_numerator(const bfw_host *h, const capture *figure, const char *unit)
{
    const bfw_value *lost = h->match(NUMERATOR "(?<unit>.*)", capture_surroundings(h, figure));
    return lost && (units_has_time(h, unit) || units_has_time(h, text_at(h, lost, "unit"))) &&
           is_overlooked(h, figure, lost, NULL);
}

/* capture_surroundings(), without a deviation between the figure and its unit, as in 5 ± 1 ms. */
static const char *unit_surroundings(const bfw_host *h, const capture *figure)
{
    const char *around = capture_surroundings(h, figure);
    const bfw_value *parts = h->match("\\A(.*" FIGURE ")\\h*" PLUS_MINUS "\\h*[\\d.]+(.*)", around);
    return parts ? h->format("%s%s", text_at(h, parts, "1"), member_text(h, parts, "2")) : around;
}

/* Whether the word after the figure may be no unit but a name, as in "avg 12 min 10". */
static bool may_be_a_name(const bfw_host *h, const char *around)
{
    return h->match(FIGURE "\\h[\\h(\\[]*(?:[\\pL/]+\\h*[:=]|(?:[bdhm]|\\pL+_\\w+)\\h+\\d"
                           "|min\\b(?:\\)|\\h+\\d|.*(?:max|avg|mean)))"
                           "|(?<![\\d.]\\h|[\\w.])\\pL+/\\pL+\\h+" FIGURE "\\h+[\\pL/]+\\h+\\d",
                    around);
}

/* The text that begins with the figure's unit. A label has it in "TTFT (ms): 5" and "tok/s: 5". */
static const char *printed_unit(const bfw_host *h, const char *around)
{
    const char *regex =
        "(?:\\h[(\\[](?<unit>[\\pL/]+)[)\\]]|(?<![\\w./]|\\d\\h)(?<unit>\\pL+/\\pL+))"
        "\\h*[:=]\\h*" FIGURE "(?!\\h*[(\\[]?\\pL)";
    const char *label = text_at(h, h->match(regex, around), "unit");
    return label ? label : strrchr(around, '\n') + 1;
}

const char *qualifiers_fault(const bfw_host *h, const capture *figure, const char *unit)
{
    const char *around = unit_surroundings(h, figure), *after = printed_unit(h, around);
    const char *lost = first_lost(h, faults, figure, unit);
    if (lost)
        return lost;
    if (is_numerator(h, figure, unit))
        return PART_OF_FRACTION;
    /* Seconds after a colon have lost their minutes, even if the pattern spells the colon out. */
    if (h->match("(?<![\\w.])(?=[0:]*[1-9]\\d*:)[\\d:]+:\\n[0-5]\\d(?:\\.\\d+)?\\n", around) &&
        units_is_seconds(h, unit))
        return "has lost its minutes; have the program print it in one unit";
    const char *printed = units_inverse(h, unit, after);
    if (printed)
        return h->format("is in %s, the other way round from %s; " UNITS_REMEDY, printed, unit);
    printed = units_mismatch(h, unit, after);
    return printed && !may_be_a_name(h, around)
               ? h->format("is in %s, not in %s; " UNITS_REMEDY, printed, unit)
               : NULL;
}

/* The unit at the end of a name such as time_ms or ms_per_token, if it is not `unit`. */
static const char *other_unit_in_name(const bfw_host *h, const char *around, const char *unit)
{
    const char *regex =
        "(?:(?<![\\pL\\d/]|[\\d%]\\h|\\d\\h\\h|\\dm\\h|per[_ "
        "]|\\pL\\((?=s\\)))|(?<=[a-z])(?=[A-Z]))"
        "(?<unit>(?i:(?<clear>\\pL+(?:/|[_ ]per[_ ])\\pL+|[num\\x{b5}\\x{3bc}]s)|s|millis|"
        "(?:milli|micro|nano|[num])?sec(?:ond)?s?|minutes|hours|[kmgt]i?b|bytes))"
        "[)\\]\"']*\\h*[:=|]?\\h*\"?" FIGURE "(?!\\h*[(\\[]?[\\pL/]++(?!\\w*\\h*[:=]))";
    const bfw_value *name = h->match(regex, around);
    const char *named = text_at(h, name, "unit");
    /* The s of tok_s is no time. */
    return named && (units_mismatch(h, unit, named) ||
                     (h->get(name, "clear") && units_inverse(h, unit, named)))
               ? named
               : NULL;
}

const char *qualifiers_doubt(const bfw_host *h, const capture *figure, const char *unit)
{
    const char *around = unit_surroundings(h, figure), *after = printed_unit(h, around);
    const char *printed = units_mismatch(h, unit, after);
    if (printed)
        return h->format(
            "a figure followed by %s was counted as %s; if that is its unit, " UNITS_REMEDY,
            printed, unit);
    if ((printed = units_other_items(h, unit, after)))
        return h->format("a figure in %s was counted as %s; correct the pattern or `unit`", printed,
                         unit);
    if ((printed = other_unit_in_name(h, around, unit)))
        return h->format(
            "a figure whose name ends in %s was counted as %s; if that is its unit, " UNITS_REMEDY,
            printed, unit);
    const char *doubt = first_lost(h, doubts, figure, unit);
    return doubt || unit ? doubt : first_lost(h, changing_units, figure, unit);
}
