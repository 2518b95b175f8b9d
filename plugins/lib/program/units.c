#include "program/units.h"

#include "kit/kit.h"

#define SECOND "s(?:ec(?:ond)?s?)?"
#define BYTE "i?(?:b|bytes?|bits?)"
#define JOULE "j(?:oules?)?"
#define WATT "w(?:atts?)?"
#define PER "\\s*(?:/|\\bper\\b|[_-]per[_-])\\s*"
#define OPENING "\\A(?:[\\s\\h(\\[]|\\x1b\\[[\\d;]*m)*"
#define LEADING_UNIT "(?i)" OPENING "((?:\\pL*" PER "\\pL++)++|\\pL++)"
#define INVERTED "(?:(?:\\^|\\*\\*)?[({]?[-\\x{2212}]1|\\x{207b})"
#define SIZE_PREFIX "(?i:[kmgt]\\pL{0,3})?"
/* A rate of money or of mishaps is no speed. */
#define NO_WORK                                                                                    \
    "(?i)\\A[^/]*?(?:\\p{Sc}|(?<!\\pL)(?:usd|eur|gbp|(?:dollar|euro|cent|cost|err(?:or)?|fail"     \
    "(?:ure)?|fault|timeout|drop|stall|eviction)s?|miss(?:es)?|retries))" PER

typedef enum { TIME, SIZE, ENERGY, POWER, OTHER_COST } cost;

/* Each row is one scale. Powers of 1000 and of 1024 are not told apart, since programs mix them. */
static const struct {
    cost kind;
    const char *spellings;
} scales[] = {
    {TIME, "(?:p|pico)" SECOND},
    {TIME, "(?:n|nano)" SECOND},
    {TIME, "(?:u|\\x{b5}|\\x{3bc}|\\x{fffd}|micro)" SECOND},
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
    {ENERGY, "(?:p|pico)" JOULE},
    {ENERGY, "(?:n|nano)" JOULE},
    {ENERGY, "(?:u|\\x{b5}|\\x{3bc}|micro)" JOULE},
    {ENERGY, "(?:m|milli)" JOULE},
    {ENERGY, JOULE},
    {ENERGY, "(?:k|kilo)" JOULE},
    {ENERGY, "mwh"},
    {ENERGY, "wh"},
    {ENERGY, "kwh"},
    {POWER, "(?:m|milli)" WATT},
    {POWER, WATT},
    {POWER, "(?:k|kilo)" WATT},
    {OTHER_COST, "cyc(?:les?)?|ticks?|cl(?:oc)?ks?"},
};

enum { SCALES = sizeof scales / sizeof *scales };

/* The row whose unit begins `text`, or SCALES. `found` gets its spelling. */
static size_t scale_of(const bfw_host *h, const char *text, const char **found)
{
    for (size_t row = 0; row < SCALES; row++) {
        const bfw_value *unit = h->match(
            h->format("(?i)" OPENING "(%s)(?![\\pL\\d]|_(?!per_))", scales[row].spellings), text);
        if (unit) {
            *found = h->text(h->get(unit, "1"));
            return row;
        }
    }
    return SCALES;
}

/* As scale_of(), where a time is expected, so that an m or a d can be nothing else. */
static size_t time_or_scale_of(const bfw_host *h, const char *text, const char **found)
{
    const char *letter = text_at(h, h->match(OPENING "([md])(?![\\w/])", text), "1");
    size_t row = scale_of(h, !letter ? text : *letter == 'm' ? "min" : "day", found);
    if (letter)
        *found = letter;
    return row;
}

/* The row of the unit after the first "per" of `unit`, or SCALES. */
static size_t divisor_of(const bfw_host *h, const char *unit)
{
    const char *spelt;
    const bfw_value *found = h->match("(?i)(?:" PER "|\\A[tqri]p(?=[sm]\\z))(.*)", unit);
    return time_or_scale_of(h, text_at(h, found, "1"), &spelt);
}

/* As in GB/gpu/s, MB/cpu-s, MB/10s and GB s^-1. The min of "MB/token min" is the least. */
static bool is_divided_by_time(const bfw_host *h, const char *unit)
{
    for (size_t row = 0; scales[row].kind == TIME; row++) {
        const char *time = scales[row].spellings;
        if (h->match(h->format("(?i)" PER "\\(?(?:[\\d.]+\\h?|\\w+[-_*.\\x{b7}]|\\w+\\h(?!min\\b))*"
                               "(?:%s)(?![\\pL\\d])"
                               "|(?<!\\pL)(?:%s)" INVERTED,
                               time, time),
                     unit))
            return true;
    }
    return false;
}

uint64_t units_direction(const bfw_host *h, const char *unit)
{
    const char *spelt;
    size_t above = scale_of(h, unit, &spelt), below = divisor_of(h, unit);
    /* What is counted for each byte is mostly a cost, as in instructions/byte. */
    bool for_each_size = below < SCALES && scales[below].kind == SIZE &&
                         !h->match("(?i)tok", unit) && !is_divided_by_time(h, unit);
    if (above == SCALES && (for_each_size || h->match(NO_WORK, unit)))
        return BFW_NEUTRAL;
    if (above == SCALES)
        return below < SCALES ||
                       h->match("(?i)^(?:[kmgt]?(?:hz|flops|ops|bps)|[tfqri]ps|iops)$", unit)
                   ? BFW_HIGHER
                   : BFW_NEUTRAL;
    if (h->match(OPENING "\\pL+" INVERTED, unit)) /* as in s^-1 */
        return BFW_HIGHER;
    if (below == SCALES)
        return scales[above].kind == SIZE && is_divided_by_time(h, unit) ? BFW_HIGHER : BFW_LOWER;
    /* One cost for another: bytes in a second are a speed, and seconds for a byte its inverse. */
    if (scales[above].kind == SIZE)
        return scales[below].kind == SIZE ? BFW_NEUTRAL : BFW_HIGHER;
    return scales[below].kind == SIZE ? BFW_LOWER : BFW_NEUTRAL;
}

bool units_has_time(const bfw_host *h, const char *text)
{
    const char *spelt, *unit = h->text(h->get(h->match(LEADING_UNIT, text), "1"));
    size_t row = scale_of(h, unit, &spelt);
    return (row < SCALES && scales[row].kind == TIME) || is_divided_by_time(h, unit);
}

bool units_is_seconds(const bfw_host *h, const char *unit)
{
    return h->match("(?i)\\A" SECOND "\\z", unit);
}

const char *units_inverse(const bfw_host *h, const char *unit, const char *printed)
{
    const char *ratio = h->text(
        h->get(h->match("\\A\\h*(\\pL+" PER "\\pL+|[num]?" SECOND ")" UNITS_END, printed), "1"));
    if (!ratio)
        return NULL;
    uint64_t declared = units_direction(h, unit), seen = units_direction(h, ratio);
    return declared != BFW_NEUTRAL && seen != BFW_NEUTRAL && seen != declared ? ratio : NULL;
}

/* The unit with which `printed` begins, if only a multiplier tells it from `unit`. */
static const char *other_multiple(const bfw_host *h, const char *unit, const char *printed)
{
    const char *regex = "(?i)\\A([kmgt]?) ?(\\pL.*)\\n\\h*+(?!\\1 ?\\2)([kmgt]? ?\\2)(?!\\pL)";
    const char *flops = "(?i)\\A([kmgtp]?)(flop).*\\n\\h*+(?!\\1\\2)([kmgtp]?\\2[\\pL/]*)";
    const char *both = h->format("%s\n%s", unit, printed);
    const bfw_value *found = h->match(h->match(flops, both) ? flops : regex, both);
    return h->text(h->get(found, "3"));
}

static bool are_other_scales(size_t one, size_t other)
{
    return one < SCALES && other < SCALES && one != other && scales[one].kind == scales[other].kind;
}

/* A lone b is a bit only in a rate, since many programs write kb for kilobytes. */
static bool are_bits_and_bytes(const bfw_host *h, const char *bits, const char *bytes)
{
    return h->match(OPENING "(?:" SIZE_PREFIX "(?i:bits?)|[kKMGT]?i?b(?:ps|(?=/)))(?!\\pL)",
                    bits) &&
           h->match(OPENING "(?:" SIZE_PREFIX "(?i:bytes?)|[kKMGT]?i?B(?:ps)?)(?!\\pL)", bytes);
}

/* The unit with which `printed` begins, if it has another divisor than `unit`, or bits for its
 * bytes or the reverse. */
static const char *other_measure(const bfw_host *h, const char *unit, const char *printed)
{
    const char *seen = h->text(h->get(h->match(LEADING_UNIT, printed), "1"));
    bool differs = are_other_scales(divisor_of(h, unit), divisor_of(h, seen)) ||
                   are_bits_and_bytes(h, unit, seen) || are_bits_and_bytes(h, seen, unit);
    return differs ? seen : NULL;
}

/* Mb/s for Mbps, so that it has a scale and a divisor. */
static const char *with_slash(const bfw_host *h, const char *text)
{
    const char *size = text_at(h, h->match("(?i)" OPENING "([kmgt]?i?b)ps\\b", text), "1");
    return size ? h->format("%s/s", size) : text;
}

const char *units_mismatch(const bfw_host *h, const char *unit, const char *printed)
{
    if (!unit)
        return NULL;
    unit = with_slash(h, unit);
    printed = with_slash(h, printed);
    const char *spelt = other_measure(h, unit, printed);
    if (spelt)
        return spelt;
    size_t declared = scale_of(h, unit, &spelt);
    if (declared == SCALES)
        return other_multiple(h, unit, printed);
    return are_other_scales(declared, time_or_scale_of(h, printed, &spelt)) ? spelt : NULL;
}

const char *units_other_items(const bfw_host *h, const char *unit, const char *printed)
{
    const char *regex = "(?i)\\A(?|(?:tok(?:en)?s?|t)" PER ".*\\n\\h*(req(?:uest)?s?" PER "\\pL++)"
                        "|req(?:uest)?s?" PER ".*\\n\\h*(tok(?:en)?s?" PER "\\pL++))" UNITS_END;
    return unit ? text_at(h, h->match(regex, h->format("%s\n%s", unit, printed)), "1") : NULL;
}
