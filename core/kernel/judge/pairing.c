#include "judge/pairing.h"

#include <math.h>

static bool is_pairable(const measurements *metric, const point *candidate)
{
    return candidate->origin->status == BFW_OK && *candidate->origin->round_id.hex &&
           (candidate->value > 0 || (metric->flags & BFW_EXACT && candidate->value == 0));
}

static json_t *index_rounds(const measurements *metric)
{
    json_t *by_round = json_object();
    for (size_t i = 0; i < metric->count; i++)
        if (is_pairable(metric, &metric->points[i]))
            value_set(by_round, metric->points[i].origin->round_id.hex,
                      json_integer((json_int_t)i));
    return by_round;
}

static int exposure_of(const run *one, const run *other)
{
    return identifier_equal(one->schedule.after, other->take) -
           identifier_equal(one->schedule.after, one->take);
}

static void pair_rounds(comparison *pair)
{
    AUTO_JSON json_t *by_round = index_rounds(pair->a);
    pair->pairs = NEW(round_pair, pair->b->count);
    pair->points = NEW(point *, 2 * pair->b->count);
    EACH_OF (point, b, pair->b->points, pair->b->count) {
        const json_t *partner =
            is_pairable(pair->b, b) ? value_get(by_round, b->origin->round_id.hex) : NULL;
        if (!partner)
            continue;
        point *a = &pair->a->points[json_integer_value(partner)];
        /* The order inside one run is never shuffled. */
        if (identifier_equal(a->origin->id, b->origin->id))
            continue;
        pair->points[2 * pair->pair_count] = a;
        pair->points[2 * pair->pair_count + 1] = b;
        pair->pairs[pair->pair_count++] =
            (round_pair){a->value, b->value, b->origin->position < a->origin->position,
                         exposure_of(a->origin, b->origin) + exposure_of(b->origin, a->origin),
                         b->origin->schedule.balanced};
    }
}

static void comparison_free(comparison *pair)
{
    free(pair->pairs);
    free((void *)pair->points);
}

void pairing_add(comparison_list *list, size_t baseline, const series_set *of_baseline,
                 size_t variant, const series_set *of_variant, const char *metric,
                 const json_t *deciding)
{
    EACH_OF (const series, own, of_baseline->items, of_baseline->count) {
        const series *other = series_find(of_variant, own->labels);
        const measurements *a = series_metric(own, metric), *b = series_metric(other, metric);
        if (!a || !b)
            continue;
        comparison pair = {baseline,
                           variant,
                           own->labels,
                           a->name,
                           series_decides(of_baseline, own, deciding),
                           .paired = true,
                           own,
                           other,
                           a,
                           b};
        pair_rounds(&pair);
        if (pair.pair_count)
            APPEND(list->items, list->count, pair);
        else
            comparison_free(&pair);
    }
}

size_t pairing_count_deciding(const comparison_list *list)
{
    size_t count = 0;
    EACH_COMPARISON (pair, *list)
        count += pair->deciding;
    return count;
}

double pairing_difference(const comparison *pair, size_t index)
{
    return log(pair->pairs[index].b / pair->pairs[index].a) *
           (measurements_lower_is_better(pair->a) ? -1 : 1);
}

bool pairing_counts(const comparison *pair, size_t index)
{
    return ab_counts(&(ab_result){.cold = pair->cold, .carry_over = pair->carry_over}, pair->pairs,
                     index);
}

double pairing_median(const comparison *pair, int side)
{
    const measurements *all = side ? pair->b : pair->a;
    AUTO_FREE double *values = measurements_values(all);
    size_t count = 0;
    for (size_t i = 0; i < pair->pair_count; i++)
        if (!pair->rounds || pairing_counts(pair, i))
            values[count++] = pair->points[2 * i + side]->value;
    return stats_median(values, pair->paired ? count : all->count);
}

bool pairing_is_exact(const comparison *pair)
{
    return pair->a->flags & pair->b->flags & BFW_EXACT;
}

double pairing_step(const comparison *pair)
{
    return fmax(pair->a->step, pair->b->step);
}

void comparison_list_free(comparison_list *list)
{
    EACH_COMPARISON (pair, *list)
        comparison_free(pair);
    free(list->items);
    *list = (comparison_list){0};
}

const char *verdict_name(verdict value)
{
    return (const char *[]){"inconclusive", "same", "faster", "slower"}[value];
}

const char *quality_name(quality value)
{
    return (const char *[]){NULL, "inconclusive", "same", "closer", "further"}[value];
}
