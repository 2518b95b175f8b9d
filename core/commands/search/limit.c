#include "search/limit.h"

#include "base/text.h"
#include "base/units.h"

#include <math.h>
#include <strings.h>

#define LEAST_EXCESS 1e-9

static bool read_size(const char *text, double *bytes)
{
    int64_t whole = 0;
    bool read = units_read_size(text, &whole);
    *bytes = (double)whole;
    return read;
}

/* A metric without a unit may have it in its name, as in ttft_ms or peak_mb. Else NULL. */
static const char *implied_unit(const char *metric)
{
    static const char *const units[] = {"ms",  "s",  "sec", "min", "kb",
                                        "kib", "mb", "mib", "gb",  "gib"};
    const char *last = strrchr(metric, '_');
    for (size_t i = 0; last && i < LENGTH(units); i++)
        if (strcasecmp(last + 1, units[i]) == 0)
            return units[i];
    return text_ends(metric, "bytes") ? "B" : NULL;
}

static bool read_bound(const char *text, const char *unit, double *bound)
{
    size_t length = strlen(text) - (text_ends(text, unit) ? strlen(unit) : 0);
    while (length && text[length - 1] == ' ')
        length--;
    AUTO_FREE char *number = text_slice(text, length), *one = text_format("1%s", unit);
    if (text_to_number(number, bound))
        return isfinite(*bound);
    double scale;
    bool (*read)(const char *, double *) =
        units_read_duration(one, &scale) ? units_read_duration : read_size;
    if (!read(one, &scale) || !read(text, bound))
        return false;
    /* Rounded, or 0.7 s would be a little less than 700 ms. */
    AUTO_FREE char *scaled = text_format("%.15g", *bound / scale);
    return text_to_number(scaled, bound);
}

bool limit_read(limit *out, const char *metric, const char *unit, const char *text, failure *why)
{
    static const struct {
        const char *sign;
        bool at_most, strict;
    } signs[] = {{"<=", true},  {"≤", true},  {"<", true, true},
                 {">=", false}, {"≥", false}, {">", false, true}};
    const char *rest = text + strspn(text, " ");
    size_t at = 0;
    while (at < LENGTH(signs) && !text_starts(rest, signs[at].sign))
        at++;
    if (at == LENGTH(signs))
        return FAIL(why, "the limit \"%s\" of %s needs <=, <, >= or > in front, as in \"<= 0.02\"",
                    text, metric);
    *out = (limit){metric, text, 0, signs[at].at_most, signs[at].strict};
    rest += strlen(signs[at].sign);
    rest += strspn(rest, " ");
    size_t length = strlen(rest);
    while (length && rest[length - 1] == ' ')
        length--;
    AUTO_FREE char *bound = text_slice(rest, length);
    const char *known = unit && *unit ? unit : implied_unit(metric);
    out->assumes_bytes = !known && !text_to_number(bound, &out->bound);
    return read_bound(bound, text_or(known, "B"), &out->bound) ||
           FAIL(why, "\"%s\" is no limit for %s; write a number%s%s, with a point for decimals",
                bound, metric, unit && *unit ? " in " : "", text_or(unit, ""));
}

bool limit_holds(const limit *rule, double value)
{
    if (value == rule->bound)
        return !rule->strict;
    return rule->at_most ? value < rule->bound : value > rule->bound;
}

double limit_excess(const limit *rule, double value)
{
    if (isnan(value))
        return 1;
    double share = fabs(value - rule->bound) / fmax(fabs(value), fabs(rule->bound));
    share = value == rule->bound ? 0 : fmin(1, share);
    return limit_holds(rule, value) ? -share : fmax(LEAST_EXCESS, share);
}
