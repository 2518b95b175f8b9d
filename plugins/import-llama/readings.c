#include "readings.h"

#include "kit/kit.h"
#include "llama-rows/columns.h"

#include <math.h>

void reading_add(reading *result, bfw_figure figure)
{
    result->figures[result->count++] = figure;
}

bfw_figure *reading_find(reading *result, const char *metric)
{
    for (bfw_figure *figure = result->figures; figure->metric; figure++)
        if (text_is(figure->metric, metric))
            return figure;
    return NULL;
}

void reading_assume_repetitions(reading *result, uint64_t repetitions)
{
    for (bfw_figure *figure = result->figures; figure->metric; figure++) {
        if (isnan(figure->stddev))
            figure->stddev = 0;
        if (!figure->samples)
            figure->n = figure->stddev > 0 ? repetitions : 1;
    }
}

const char *reading_record(const bfw_host *host, reading *result, const char *tool,
                           const bfw_value *labels, const char *const *not_settings)
{
    bfw_value *typed, *columns = host->new_map();
    const char *fault = columns_give_types(host, result->row, &typed);
    if (fault)
        return fault;
    EACH_MEMBER (name, typed)
        if (!text_among(name, not_settings))
            host->put(columns, name, host->get(typed, name));
    for (const bfw_figure *figure = result->figures; figure->metric; figure++)
        host->put(typed, figure->metric, host->new_number(figure->value));
    host->record(host, &(bfw_record){.size = sizeof(bfw_record),
                                     .figures = result->figures,
                                     .labels = labels,
                                     .settings = columns_settings(host, columns),
                                     .row = typed,
                                     .tool = tool,
                                     .time = columns_time(host, typed)});
    return NULL;
}
