#include "program/numbers.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define MINUS "[-\\x{2010}-\\x{2013}\\x{2212}\\x{fe63}\\x{ff0d}]"
#define COLOURS "(?:\\x1b\\[[\\d;]*m)+"
#define MARK "['_\\x{2019}\\x{a0}\\x{2009}\\x{202f}\\x{66c}\\x{ff0c}\\x{fffd}]"

/* The parts of a duration such as 2 min 3.5 s. A 135m is a model, a min before a max is the least,
 * and a time for each item is a figure of its own. */
#define HOURS "(?:d|days?|h|hrs?|hours?)"
#define MINUTES "(?:m|min(?!(?s).*(?:max|avg|mean))|mins|minutes?)"
#define SECONDS "(?:s|secs?|seconds?)"
#define FRACTION(letter, word) "(?:" letter "s(?:ecs?)?|" word "seconds?)"
#define MILLISECONDS FRACTION("m", "milli")
#define MICROSECONDS FRACTION("[u\\x{b5}\\x{3bc}\\x{fffd}]", "micro")
#define NANOSECONDS FRACTION("n", "nano")
#define LARGE_UNIT "(?:" HOURS "|" MINUTES ")"
#define SMALL_UNIT "(?:" MILLISECONDS "|" MICROSECONDS "|" NANOSECONDS ")"
#define ANY_UNIT "(?:" LARGE_UNIT "|" SECONDS "|" SMALL_UNIT ")"
#define WORD_START "(?:(?<![\\w.;\\[-])|\\x1b\\[[\\d;]*m)"
/* A duration up to one of its units, if a part so far is not zero. */
#define COUNTED WORD_START "(?:\\d+" ANY_UNIT ")*(?!\\d{3,}m )0*[1-9]\\d* ?(?:" ANY_UNIT " ?0+ ?)*"
#define LAST(units) " ?(?:" units ")(?![\\pL/]| per )"
/* The figure is either of two parts that follow each other. */
#define EITHER_PART(larger, joint, smaller)                                                        \
    COUNTED larger joint "\\n.*\\n" LAST(smaller) "|\\n\\d+\\n ?" larger joint                     \
                                                  "[\\d.]+" LAST(smaller)
#define PART_OF_DURATION "is only part of a duration; have the program print it in one unit"

/* One number with all that belongs to it. The fields of a,1,2 or of a table are several. */
static const char written_number[] =
    "(?x) (?: (?<![\\pL\\d)\\]-]) " MINUS " | \\x{2212}\\h? )?"
    "(?: (?<![\\pL\\d.,_]) (?:"
    "      \\d+ (?:,\\d\\d)* (?:,\\d{3})+ (?:\\.\\d+)?"                   /* 1,234.5 */
    "    | \\d{1,3} (?:(?:\\.|" MARK ")\\d{3})+ ,\\d+"                    /* 1.234,5 */
    "    | \\d{1,3} (?:" MARK "\\d{3})+ (?:[.\\x{66b}]\\d+)?"             /* 1'234.5 */
    "    | (?<!\\d[\\ :/-]) [1-9]\\d{0,2} (?:\\ \\d{3})+ (?:[.,]\\d+)?"   /* 1 234.5 */
    "    | \\d+ [,\\x{b7}\\x{66b}] \\d+"                                  /* 50,39 */
    "    | (?=[0:]*[1-9]\\d*:) \\d\\d? (?::[0-5]\\d){1,2} (?:\\.\\d+)?"   /* 1:02.5 */
    "    | [1-9]\\d\\d+ (?::[0-5]\\d){1,2}+ (?:\\.\\d+)?+ (?!\\h?\\pL+/)" /* 100:02.5 */
    "    | (?<![:/-]) [\\d.]*\\d [-~\\x{2013}] \\d[\\d.]*+ (?![:/-])"     /* 10-20 */
    "    ) (?![.,]?\\d)"
    "  | \\d+ (?:\\.\\d+)? | (?<![\\pL.)\\]]) \\.\\d+ )"
    "(?: \\.?[eED] (?:\\+|" MINUS ")? \\d+ (?![a-fA-F]\\w*\\d|[a-f]\\b)" /* no hash */
    "  | \\ ?[x*\\x{d7}\\x{b7}]\\ ?10 (?:\\^" MINUS "?\\d+"
    "                                 | [\\x{b2}\\x{b3}\\x{b9}\\x{2070}-\\x{207b}]+) )?";

/* What shows that a number goes on, whatever the pattern says. These look at
 * capture_surroundings(). */
static const struct {
    const char *regex, *fault;
} sure_cuts[] = {
    {"\\x1b\\[[\\d;]*\\n.*\\n[\\d;]*[A-Za-z]",
     "is part of a colour code; turn the program's colours off"},
    {"(?:\\d|(?<![\\pL.)\\]])\\.)\\n.*\\n|\\n.*\\n\\.?\\d",
     "is only part of a number; let the pattern take all its digits and its point"},
    {"(?:\\d\\.?|(?<![\\pL\\d-])-)" COLOURS "\\n.*\\n|\\n.*\\n" COLOURS "\\.?\\d",
     "is only part of a number in two colours; turn the program's colours off"},
    {"(?:\\pL\\n\\.|\\pL(?<!\\d[eE])\\n-).*\\n",
     "begins with the point or hyphen of a word; write that before the group"},
    {"\\b0x[\\da-fA-F]*\\n.*\\n|\\n0\\nx[\\da-fA-F]",
     "is part of a hexadecimal number; have the program print it in decimal"},
    {EITHER_PART(ANY_UNIT, ":?", ANY_UNIT), PART_OF_DURATION},
    {EITHER_PART(LARGE_UNIT, "(?:,? and |, |  ?)", LARGE_UNIT "|" SECONDS), PART_OF_DURATION},
    {EITHER_PART("(?:(?<![6-9]\\d)" LARGE_UNIT "|" SECONDS ")", " ", SMALL_UNIT), PART_OF_DURATION},
    {EITHER_PART(MILLISECONDS, " ", MICROSECONDS "|" NANOSECONDS), PART_OF_DURATION},
    {EITHER_PART(MICROSECONDS, " ", NANOSECONDS), PART_OF_DURATION},
    /* ISO 8601's PT1M30S. */
    {"\\bP(?:T|\\d+DT?)(?:\\d+[HM])*(?<=[1-9][HM]|[1-9]0[HM]|[1-9]DT)(?:0+[HM])*\\n.*\\n[HMS]|"
     "\\bP[\\dDTH]*\\n\\d+\\n(?:DT|[HM])(?:0+[HM])*[0.]*[1-9]",
     PART_OF_DURATION},
    /* Days before a clock, as Python, ps and Slurm write them. */
    {"(?<![\\w.-])[1-9]\\d*(?: days?,? +|-(?=\\n?\\d\\d\\n?:\\n?\\d\\d\\n?:))"
     "(?:[\\d:]+:\\n.*\\n|\\n\\d+\\n:\\d\\d)|\\n\\d+\\n days?,? +\\d+:\\d\\d",
     PART_OF_DURATION},
};

/* What a pattern may have left out on purpose, by the first that is found in the number. */
static const struct {
    const char *regex, *name, *remedy;
} losses[] = {
    {"\\d,\\d", "a comma", NUMBERS_REMEDY ", or write the comma in the pattern if it parts two"},
    {"\\d \\d", "a blank", NUMBERS_REMEDY ", or write both in the pattern if they are two"},
    {":", "minutes",
     "have the program print it in one unit, or write the colon in the pattern if it parts two"},
    {"\\d\\.?[eED]|\\D10(?:\\^|[^ -~]+$)", "an exponent",
     "let the pattern take all of it, as ([0-9.eE+-]+) does"},
    {"\\d[-~\\x{2013}]\\d", "a range",
     "have the program print one figure, or write the dash in the pattern if it parts two"},
    {"\\d[^\\d.]\\d", "a separator", NUMBERS_REMEDY},
    {"", "a sign", "let the pattern take it, as (-?[0-9.]+) does; the minus must be ASCII"},
};

#define COUNT(array) (sizeof(array) / sizeof *(array))

numbers numbers_start(const bfw_host *h)
{
    return (numbers){
        h, search_compile(written_number),
        search_compile("(?<=\\d)(?:([" NUMBERS_SEPARATORS "])(?=\\d)|[eE][-+]\\d+)"),
        search_compile("[-+]?(?:(?<![\\w./])(?:nan|NaN|NAN|[iI]nf(?:inity)?)(?!\\w)|\\x{221e})")};
}

void numbers_free(numbers *all)
{
    search_free(&all->written);
    search_free(&all->ornaments);
    search_free(&all->not_finite);
}

static const char *sure_cut(const bfw_host *h, const capture *figure)
{
    const char *around = capture_surroundings(h, figure);
    for (size_t i = 0; i < COUNT(sure_cuts); i++)
        if (h->match(sure_cuts[i].regex, around))
            return sure_cuts[i].fault;
    return NULL;
}

/* The figure's place, widened to the numbers that it touches. */
static place written_around(numbers *all, const capture *figure)
{
    place value = figure->value, whole = value, found;
    search_start(&all->written, figure->line, capture_reach(figure));
    while (search_next(&all->written) && search_group(&all->written, "0", &found) &&
           found.start < value.end)
        if (place_overlaps(found, value))
            whole = (place){found.start < whole.start ? found.start : whole.start,
                            found.end > whole.end ? found.end : whole.end};
    return whole;
}

/* `line` with digits in place of all that `whole` has beyond `value`, apart from its point. */
static const char *filled_with_digits(const bfw_host *h, const char *line, place whole, place value)
{
    char *filled = (char *)h->format("%s", line);
    for (size_t at = whole.start; at < whole.end; at++)
        if ((at < value.start || at >= value.end) && !strchr("0123456789.", line[at]))
            filled[at] = '1';
    return filled;
}

const char *numbers_fault(numbers *all, const capture *figure)
{
    const bfw_host *h = all->host;
    const char *line = figure->line;
    place value = figure->value;
    const char *text = place_text(h, line, value);
    if (!isfinite(h->number(h->new_text(text))))
        return h->match("\\d[" NUMBERS_SEPARATORS "]\\d", text)
                   ? "has a comma or another separator; " NUMBERS_REMEDY
                   : "is not a finite number";
    const char *lost = sure_cut(h, figure);
    place whole = written_around(all, figure);
    if (lost || (whole.start == value.start && whole.end == value.end))
        return lost;
    /* A pattern that spells out the comma of 4,17 means two numbers. It fails on 4117. */
    capture filled = *figure;
    filled.line = filled_with_digits(h, line, whole, value);
    if (!capture_recurs(&filled))
        return NULL;
    const char *number = place_text(h, line, whole);
    size_t loss = 0;
    while (loss + 1 < COUNT(losses) && !h->match(losses[loss].regex, number))
        loss++;
    return h->format("is only part of \"%s\", a number with %s; %s", number, losses[loss].name,
                     losses[loss].remedy);
}

static bool may_have_ornament(const char *line)
{
    for (const char *at = line; (at = strpbrk(at, "0123456789")); at++)
        if (at[1] && (strchr(",'_eE", at[1]) || !isascii(at[1])))
            return true;
    return false;
}

const char *numbers_simplify(numbers *all, const char *line, const char *with)
{
    return may_have_ornament(line) ? search_replace(all->host, &all->ornaments, "1", line, with)
                                   : NULL;
}

const char *numbers_make_finite(numbers *all, const char *line, const char *number)
{
    search_start(&all->not_finite, line, 0);
    return search_next(&all->not_finite)
               ? search_replace(all->host, &all->not_finite, "0", line, number)
               : NULL;
}
