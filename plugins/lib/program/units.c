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

bool units_is_seconds(const bfw_host *h, const char *unit)
{
    return h->match("(?i)\\A" SECOND "\\z", unit);
}

const char *units_inverse(const bfw_host *h, const char *unit, const char *printed)
{
    const char *ratio =
        h->text(h->get(h->match("\\A\\h*(\\pL+" PER "\\pL+)" UNITS_END, printed), "1"));
    if (!ratio)
        return NULL;
    uint64_t declared = units_direction(h, unit), seen = units_direction(h, ratio);
    return declared != BFW_NEUTRAL && seen != BFW_NEUTRAL && seen != declared ? ratio : NULL;
}

/* The unit with which `printed` begins, if only a multiplier tells it from `unit`. */
static const char *other_multiple(const bfw_host *h, const char *unit, const char *printed)
{
    const char *regex = "(?i)\\A([kmgt]?) ?(\\pL.*)\\n\\h*+(?!\\1 ?\\2)([kmgt]? ?\\2)(?!\\pL)";
    const bfw_value *found = h->match(regex, h->format("%s\n%s", unit, printed));
    return h->text(h->get(found, "3"));
}

const char *units_mismatch(const bfw_host *h, const char *unit, const char *printed)
{
    const char *spelt;
    size_t declared = scale_of(h, unit, &spelt);
    if (declared == SCALES)
        return unit ? other_multiple(h, unit, printed) : NULL;
    size_t seen = scale_of(h, printed, &spelt);
    return seen < SCALES && seen != declared && scales[seen].kind == scales[declared].kind ? spelt
                                                                                           : NULL;
}
