/* Durations, sizes and percentages, as typed and as shown. */
#ifndef BASE_UNITS_H
#define BASE_UNITS_H

#include "base/memory.h"

/* Short text that needs no freeing: printf("%s", units_show_size(n).text). */
typedef struct short_text {
    char text[48];
} short_text;

bool units_read_duration(const char *text, double *seconds); /* "90s", "1h30m", "2" */
bool units_read_size(const char *text, int64_t *bytes);      /* "512M", "24GiB", "1024" */
bool units_read_percent(const char *text, double *fraction); /* "2%" */

/* Whether figures in the two can be set side by side. One may shorten the other's words, as "t/s"
 * does "tokens/sec". A unit that is not given agrees with any. */
bool units_agree(const char *a, const char *b);

short_text units_show_duration(double seconds);
short_text units_show_size(double bytes);
short_text units_show_percent(double fraction);
/* At least three significant digits; "-" for NaN. */
short_text units_show_figure(double figure);

#endif
