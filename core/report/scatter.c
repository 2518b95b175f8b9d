#include "report/scatter.h"

#include "base/units.h"
#include "judge/stats.h"

#include <math.h>

static const double FAR_FRACTION = 0.05, FAR_DEVIATIONS = 4;
/* For a row with a single repetition, which has no deviation to go by. */
static const double FAR_FRACTION_ALONE = 0.25;

static bool are_far_apart(summary low, summary high)
{
    double gap = high.mean - low.mean;
    if (low.n == 1 || high.n == 1)
        return gap > FAR_FRACTION_ALONE * low.mean;
    return gap > FAR_FRACTION * low.mean &&
           gap > FAR_DEVIATIONS * sqrt(low.variance + high.variance);
}

static summary summary_of(const point *row)
{
    return (summary){(double)row->figure->n, row->value, pow(row->figure->stddev, 2)};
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
    if (low == high || !are_far_apart(summary_of(low), summary_of(high)))
        return NULL;
    AUTO_FREE char *labels = value_show_pairs(one->labels);
    return text_format("%zu rows%s%s have equal settings and count as one case, but range from %s "
                       "to %s, far beyond their own deviations; if they are different set-ups, "
                       "save each in its own file",
                       rows->count, *labels ? " of " : "", labels,
                       units_show_figure(low->value).text, units_show_figure(high->value).text);
}

char *scatter_warning_of_files(const series *one, const char *metric)
{
    const measurements *rows = series_metric(one, metric);
    AUTO_FREE double *values = measurements_values(rows);
    summary low = {.mean = INFINITY}, high = {.mean = -INFINITY};
    for (size_t first = 0, end = 0; first < rows->count; first = end) {
        const point *own = &rows->points[first];
        while (end < rows->count &&
               identifier_equal(rows->points[end].origin->sitting, own->origin->sitting))
            end++;
        summary file = stats_moments(values + first, end - first);
        low = !own->figure->n && file.mean < low.mean ? file : low;
        high = !own->figure->n && file.mean > high.mean ? file : high;
    }
    if (!are_far_apart(low, high))
        return NULL;
    return text_format("the runs of several files count as one case, but their means range from %s "
                       "to %s; --by file compares the files",
                       units_show_figure(low.mean).text, units_show_figure(high.mean).text);
}
