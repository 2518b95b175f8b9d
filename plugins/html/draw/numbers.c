#include "html/draw/numbers.h"

#include "html/data/value.h"

#include <math.h>

/* Divides by thousands, and returns the SI prefix that makes up for it. */
static const char *take_prefix(double *value)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P"};
    size_t i = 0;
    for (; fabs(*value) >= 1000 && i + 1 < LENGTH(prefixes); i++)
        *value /= 1000;
    return prefixes[i];
}

const char *number_exact(double value)
{
    return host->format("%.14g", value);
}

const char *number_short(double value)
{
    const char *prefix = fabs(value) >= 1e6 ? take_prefix(&value) : "";
    double size = fabs(value);
    if (size < 1 || size >= 1e6)
        return text_join(host->format(size ? "%#.3g" : "%g", value), " ", prefix);
    int decimals = size < 100 ? 2 : size < 1000 ? 1 : 0;
    return text_join(host->format("%.*f", decimals, value), " ", prefix);
}

const char *number_tick(double value)
{
    const char *prefix = fabs(value) >= 1e4 ? take_prefix(&value) : "";
    return host->format("%g%s", value, prefix);
}

const char *number_setting(double value)
{
    if (value < 1024 || fmod(value, 1024) != 0)
        return number_exact(value);
    if (fmod(value, 1024 * 1024) == 0)
        return host->format("%gM", value / (1024 * 1024));
    return host->format("%gK", value / 1024);
}

const char *number_ratio(double value)
{
    if (value < 0.1 || value >= 100)
        return host->format("%s×", number_short(value));
    return host->format("%.*f×", value < 2 ? 3 : 2, value);
}
