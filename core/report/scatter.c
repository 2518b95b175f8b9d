#include "report/scatter.h"

#include "base/units.h"

#include <math.h>

static const double FAR_FRACTION = 0.05, FAR_DEVIATIONS = 4;
/* For a row with a single repetition, which has no deviation to go by. */
static const double FAR_FRACTION_ALONE = 0.25;

static bool are_far_apart(const point *low, const point *high)
{
    const figure *a = low->figure, *b = high->figure;
    double gap = high->value - low->value;
    if (a->n == 1 || b->n == 1)
        return gap > FAR_FRACTION_ALONE * low->value;
    return gap > FAR_FRACTION * low->value && gap > FAR_DEVIATIONS * hypot(a->stddev, b->stddev);
}

char *scatter_warning(const series *one, const char *metric)
{
    const measurements *rows = series_metric(one, metric);
    const point *low = NULL, *high = NULL;
    /* A figure without a count is itself one repetition of several, and may scatter. */
    EACH_OF (const point, row, rows ? rows->points : NULL, rows ? rows->count : 0)
        if (row->figure->n) {
            low = !low || row->value < low->value ? row : low;
            high = !high || row->value > high->value ? row : high;
        }
    if (low == high || !are_far_apart(low, high))
        return NULL;
    AUTO_FREE char *labels = value_show_pairs(one->labels);
    return text_format("%zu rows%s%s have equal settings and count as one case, but range from %s "
                       "to %s, far beyond their own deviations; if they are different set-ups, "
                       "save each in its own file",
                       rows->count, *labels ? " of " : "", labels,
                       units_show_figure(low->value).text, units_show_figure(high->value).text);
}
