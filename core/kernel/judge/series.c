#include "judge/series.h"

#include "base/status.h"

#include <math.h>

bool series_counts(const run *candidate)
{
    return candidate->role == ROLE_MEASURED && !candidate->excluded &&
           candidate->status != BFW_INVALID && candidate->status != BFW_SKIPPED;
}

static series *series_for(series_set *set, const json_t *labels)
{
    if (set->count && json_equal(set->items[set->count - 1].labels, labels))
        return &set->items[set->count - 1];
    series *known = (series *)series_find(set, labels);
    if (known)
        return known;
    AUTO_FREE char *key = value_dump(labels, VALUE_SORTED);
    value_set(set->index, key, json_integer((json_int_t)set->count));
    APPEND(set->items, set->count, (series){labels});
    return &set->items[set->count - 1];
}

static void add_figure(series *into, const figure *own, const run *origin)
{
    size_t index = 0;
    while (index < into->metric_count && !text_equal(into->metrics[index].name, own->metric))
        index++;
    if (index == into->metric_count)
        APPEND(into->metrics, into->metric_count,
               (measurements){own->metric, own->unit, .better = own->better, .flags = own->flags});
    measurements *metric = &into->metrics[index];
    metric->note = text_or(own->note, metric->note);
    if (isnan(own->value))
        return;
    metric->step = fmax(metric->step, own->step);
    point *last = metric->count ? &metric->points[metric->count - 1] : NULL;
    if (last && last->origin == origin)
        last->value += (own->value - last->value) / (double)++last->records;
    else
        APPEND(metric->points, metric->count, (point){own->value, 1, origin, own});
}

series_set series_collect(const run_list *runs, const char *metric)
{
    series_set set = {.index = json_object()};
    EACH_RUN (origin, *runs) {
        if (!series_counts(origin))
            continue;
        EACH_RECORD (one, origin->records)
            EACH_FIGURE (own, one)
                if (!metric || text_equal(metric, own->metric))
                    add_figure(series_for(&set, one->labels), own, origin);
    }
    return set;
}

void series_set_free(series_set *set)
{
    for (size_t i = 0; i < set->count; i++) {
        for (size_t metric = 0; metric < set->items[i].metric_count; metric++)
            free(set->items[i].metrics[metric].points);
        free(set->items[i].metrics);
    }
    free(set->items);
    json_decref(set->index);
    *set = (series_set){0};
}

const series *series_find(const series_set *set, const json_t *labels)
{
    AUTO_FREE char *key = value_dump(labels, VALUE_SORTED);
    const json_t *position = value_get(set->index, key);
    return position ? &set->items[json_integer_value(position)] : NULL;
}

const measurements *series_metric(const series *one, const char *name)
{
    for (size_t i = 0; one && i < one->metric_count; i++)
        if (text_equal(one->metrics[i].name, name) && one->metrics[i].count)
            return &one->metrics[i];
    return NULL;
}

bool series_has_metric(const series_set *set, const char *name)
{
    EACH_OF (const series, one, set->items, set->count)
        if (series_metric(one, name))
            return true;
    return false;
}

bool series_matches(const json_t *labels, const json_t *wanted)
{
    EACH_MEMBER (name, value, wanted) {
        AUTO_FREE char *own = value_show(value_get(labels, name));
        AUTO_JSON json_t *choices = value_as_list(value);
        bool found = false;
        EACH_ITEM (choice, choices) {
            AUTO_FREE char *shown = value_show(choice);
            found |= text_equal(own, shown);
        }
        if (!found)
            return false;
    }
    return true;
}

bool series_decides(const series_set *set, const series *one, const json_t *wanted)
{
    if (series_matches(one->labels, wanted))
        return true;
    for (size_t i = 0; i < set->count; i++)
        if (series_matches(set->items[i].labels, wanted))
            return false;
    return true;
}

double *measurements_values(const measurements *metric)
{
    double *values = NEW(double, metric->count);
    for (size_t i = 0; i < metric->count; i++)
        values[i] = metric->points[i].value;
    return values;
}

bool measurements_lower_is_better(const measurements *metric)
{
    return metric->better == BFW_LOWER;
}

int series_standing(const run_list *runs, const run **cause)
{
    bool measured = false;
    *cause = NULL;
    for (size_t i = 0; i < runs->count; i++) {
        const run *next = &runs->items[i];
        measured |= next->role == ROLE_MEASURED && next->status == BFW_OK;
        if (next->status != BFW_OK && (next->decisive || next->role == ROLE_MEASURED))
            *cause = next;
    }
    if (measured && !runs->items[runs->count - 1].decisive)
        *cause = NULL;
    return *cause ? (*cause)->status : measured ? BFW_OK : BFW_PENDING;
}
