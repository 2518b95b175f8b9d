#include "base/units.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

/* Reads an unsigned decimal and the blanks after it. */
static bool read_amount(const char **at, double *amount)
{
    size_t length = strspn(*at, "0123456789.");
    AUTO_FREE char *digits = text_slice(*at, length);
    *at += length + strspn(*at + length, " ");
    return text_to_number(digits, amount);
}

bool units_read_duration(const char *text, double *seconds)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"ms", 1e-3}, {"min", 60}, {"sec", 1},  {"s", 1},
                 {"m", 60},    {"h", 3600}, {"d", 86400}};
    if (text_to_number(text, seconds))
        return *seconds >= 0;
    *seconds = 0;
    do {
        double amount;
        if (!read_amount(&text, &amount))
            return false;
        size_t unit = 0;
        while (unit < LENGTH(units) && !text_starts(text, units[unit].name))
            unit++;
        if (unit == LENGTH(units))
            return false;
        *seconds += amount * units[unit].seconds;
        text += strlen(units[unit].name);
        text += strspn(text, " ");
    } while (*text);
    return isfinite(*seconds);
}

bool units_read_size(const char *text, int64_t *bytes)
{
    static const char prefixes[] = "KMGT";
    double amount;
    if (!read_amount(&text, &amount))
        return false;
    const char *prefix = *text ? strchr(prefixes, toupper((unsigned char)*text)) : NULL;
    if (prefix) {
        amount *= pow(1024, (double)(prefix - prefixes + 1));
        text += 1 + (text[1] == 'i');
    }
    if (amount >= 9e18 || (*text && strcasecmp(text, "B") != 0))
        return false;
    *bytes = (int64_t)amount;
    return true;
}

bool units_read_percent(const char *text, double *fraction)
{
    if (!read_amount(&text, fraction) || !text_equal(text, "%"))
        return false;
    *fraction /= 100;
    return true;
}

PRINTF_LIKE(1) static short_text show(const char *format, ...)
{
    short_text shown;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(shown.text, sizeof shown.text, format, arguments);
    va_end(arguments);
    return shown;
}

/* In fewer than three letters, only the usual abbreviations are sure: "s" is not for "step". */
static bool shortens(const char *brief, const char *word)
{
    static const char *const usual[][2] = {{"t", "tok"},  {"s", "sec"},   {"it", "iter"},
                                           {"op", "ops"}, {"ms", "msec"}, {"h", "hour"},
                                           {"B", "Byte"}};
    for (size_t i = 0; i < LENGTH(usual); i++)
        if (text_equal(brief, usual[i][0]) && text_starts(word, usual[i][1]))
            return true;
    return strlen(brief) < 3 ? text_equal(brief, word) : text_starts(word, brief);
}

bool units_agree(const char *a, const char *b)
{
    if (!a || !b || !*a || !*b)
        return true;
    for (;; a++, b++) {
        size_t of_a = strcspn(a, "/"), of_b = strcspn(b, "/");
        AUTO_FREE char *in_a = text_slice(a, of_a), *in_b = text_slice(b, of_b);
        if (!shortens(in_a, in_b) && !shortens(in_b, in_a))
            return false;
        a += of_a;
        b += of_b;
        if (!*a || !*b)
            return *a == *b;
    }
}

short_text units_show_duration(double seconds)
{
    if (seconds < 0.9995)
        return show("%.0f ms", seconds * 1e3);
    if (seconds < 59.5)
        return show(seconds < 9.95 ? "%.1f s" : "%.0f s", seconds);
    double whole = round(seconds < 3599.5 ? seconds : seconds / 60);
    return show(seconds < 3599.5 ? "%.0fm%02.0fs" : "%.0fh%02.0fm", floor(whole / 60),
                fmod(whole, 60));
}

short_text units_show_size(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < LENGTH(units); unit++)
        bytes /= 1024;
    return show("%.*f %s", unit > 0, bytes, units[unit]);
}

short_text units_show_percent(double fraction)
{
    double percent = fraction * 100;
    return show(fabs(percent) < 9.95 ? "%.2g%%" : "%.0f%%", percent);
}

short_text units_show_figure(double figure)
{
    double size = fabs(figure);
    if (isnan(figure))
        return show("-");
    if (size >= 1e15 || size < 1e-6)
        return show("%.3g", figure);
    return show("%.*f", size >= 1e5 ? 0 : size >= 1 ? 2 : 2 - (int)floor(log10(size)), figure);
}
