#include "program/units.h"

#define SECOND "s(?:ec(?:ond)?s?)?"
#define BYTE "i?(?:b|bytes?|bits?)"
#define PER "\\s*(?:/|\\bper\\b|_per_)\\s*"

typedef enum { TIME, SIZE, OTHER_COST } cost;

/* Each row is one scale. Powers of 1000 and of 1024 are not told apart, since programs mix them. */
static const struct {
    cost kind;
    const char *spellings;
} scales[] = {
    {TIME, "(?:n|nano)" SECOND},
    {TIME, "(?:u|\\x{b5}|\\x{3bc}|micro)" SECOND},
    {TIME, "(?:m|milli)" SECOND "|millis"},
    {TIME, SECOND},
    {TIME, "min(?:ute)?s?"},
    {TIME, "h|hrs?|hours?"},
    {TIME, "days?"},
    {SIZE, "b|bytes?|bits?"},
    {SIZE, "(?:k|kilo|kibi)" BYTE},
    {SIZE, "(?:m|mega|mebi)" BYTE},
    {SIZE, "(?:g|giga|gibi)" BYTE},
    {SIZE, "(?:t|tera|tebi)" BYTE},
    {OTHER_COST, "[mk]?(?:j|joules?|wh?|watts?)|cycles?|ticks?"},
};

enum { SCALES = sizeof scales / sizeof *scales };

/* The row whose unit begins `text`, or SCALES. `found` gets its spelling. */
static size_t scale_of(const bfw_host *h, const char *text, const char **found)
{
    for (size_t row = 0; row < SCALES; row++) {
        const bfw_value *unit =
            h->match(h->format("(?i)\\A[\\s(\\[]*(%s)(?![\\pL\\d])", scales[row].spellings), text);
        if (unit) {
            *found = h->text(h->get(unit, "1"));
            return row;
        }
    }
    return SCALES;
}

uint64_t units_direction(const bfw_host *h, const char *unit)
{
    const char *spelt, *divisor = h->text(h->get(h->match("(?i)" PER "(.*)", unit), "1"));
    size_t above = scale_of(h, unit, &spelt), below = scale_of(h, divisor, &spelt);
    if (above == SCALES)
        return below < SCALES ||
                       h->match("(?i)^(?:[kmgt]?(?:hz|flops|ops|bps)|[tfqri]ps|iops)$", unit)
                   ? BFW_HIGHER
                   : BFW_NEUTRAL;
    if (below == SCALES)
        return BFW_LOWER;
    /* One cost for another: bytes in a second are a speed, and seconds for a byte its inverse. */
    if (scales[above].kind == SIZE)
        return scales[below].kind == SIZE ? BFW_NEUTRAL : BFW_HIGHER;
    return scales[below].kind == SIZE ? BFW_LOWER : BFW_NEUTRAL;
}

const char *units_mismatch(const bfw_host *h, const char *unit, const char *printed)
{
    const char *spelt;
    size_t declared = scale_of(h, unit, &spelt);
    size_t seen = declared < SCALES ? scale_of(h, printed, &spelt) : SCALES;
    return seen < SCALES && seen != declared && scales[seen].kind == scales[declared].kind ? spelt
                                                                                           : NULL;
}
