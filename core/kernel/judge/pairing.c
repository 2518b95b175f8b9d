#include "judge/pairing.h"

#include "base/status.h"

#include <math.h>

static bool is_pairable(const point *candidate)
{
    return candidate->origin->status == BFW_OK && *candidate->origin->round_id.hex &&
           candidate->value > 0;
}

static json_t *index_rounds(const measurements *metric)
{
    json_t *by_round = json_object();
    for (size_t i = 0; i < metric->count; i++)
        if (is_pairable(&metric->points[i]))
            value_set(by_round, metric->points[i].origin->round_id.hex,
                      json_integer((json_int_t)i));
    return by_round;
}

static void pair_rounds(comparison *pair, const measurements *of_baseline,
                        const measurements *of_variant)
{
    AUTO_JSON json_t *by_round = index_rounds(of_baseline);
    pair->a = NEW(double, of_variant->count);
    pair->b = NEW(double, of_variant->count);
    bool ran_before = false, ran_after = false;
    for (const point *b = of_variant->points; b < of_variant->points + of_variant->count; b++) {
        const json_t *partner =
            is_pairable(b) ? value_get(by_round, b->origin->round_id.hex) : NULL;
        if (!partner)
            continue;
        const point *a = &of_baseline->points[json_integer_value(partner)];
        /* The order inside one process is never shuffled. */
        if (text_equal(a->origin->id.hex, b->origin->id.hex))
            continue;
        pair->a[pair->rounds] = a->value;
        pair->b[pair->rounds++] = b->value;
        *(b->origin->position < a->origin->position ? &ran_before : &ran_after) = true;
    }
    pair->both_orders = ran_before && ran_after;
    pair->step = fmax(of_baseline->step, of_variant->step);
    pair->lower_is_better = measurements_lower_is_better(of_baseline);
}

void pairing_add(comparison_list *list, size_t baseline, const series_set *of_baseline,
                 size_t variant, const series_set *of_variant, const char *metric,
                 const json_t *deciding)
{
    for (size_t i = 0; i < of_baseline->count; i++) {
        const series *own = &of_baseline->items[i];
        const measurements *a = series_metric(own, metric),
                           *b = series_metric(series_find(of_variant, own->labels), metric);
        if (!a || !b)
            continue;
        comparison pair = {baseline,       variant,
                           own->labels,    a->name,
                           .paired = true, .deciding = series_decides(of_baseline, own, deciding)};
        pair_rounds(&pair, a, b);
        if (!pair.rounds) {
            free(pair.a);
            free(pair.b);
            continue;
        }

        APPEND(list->items, list->count, pair);
    }
}

void pairing_judge(comparison *pair, double alpha, double margin)
{
    interval ratio =
        stats_paired(pair->a, pair->b, pair->rounds, pair->both_orders, pair->step, alpha);
    pair->speedup = pair->lower_is_better ? stats_invert(ratio) : ratio;
    pair->verdict = stats_verdict(pair->speedup, margin);
    pair->alpha = alpha;
    pair->margin = margin;
}

size_t pairing_count_deciding(const comparison_list *list)
{
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++)
        count += list->items[i].deciding;
    return count;
}

double pairing_difference(const comparison *pair, size_t round)
{
    return log(pair->b[round] / pair->a[round]) * (pair->lower_is_better ? -1 : 1);
}

void comparison_list_free(comparison_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].a);
        free(list->items[i].b);
    }
    free(list->items);
    *list = (comparison_list){0};
}

const char *verdict_name(verdict value)
{
    return (const char *[]){"inconclusive", "same", "faster", "slower"}[value];
}
