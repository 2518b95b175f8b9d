#include "search/effects.h"

#include <math.h>

#define NOISES_THAT_MATTER 2
#define LARGEST_RATIO 1e6 /* beyond it, one side is the 0 of an exact metric */
#define RACE_NOISE 0.02   /* assumed, since a race does not estimate it */

typedef struct effect {
    size_t factor, worst, values;
    double lowest, highest;
} effect;

static bool level_has_run(const tuning *search, size_t f, int32_t level)
{
    EACH_OF (const sample, one, search->guide.samples, search->guide.count)
        if (!isnan(one->figure) && space_levels(&search->grid.points, one->point)[f] == level)
            return true;
    return false;
}

static bool is_ranked(const tuning *search, player who)
{
    EACH_OF (const player, other, search->ranked, search->ranked_count)
        if (other->state == who.state)
            return true;
    return false;
}

/* NaN for a case that is not known to work within the limits, or likely to. */
static double estimate(const tuning *search, size_t member, size_t f)
{
    player who = search->members[member];
    const model *known = &search->guide.main;
    AUTO_FREE char *key = text_format("%zu", who.state->index);
    if (value_get(value_get(search->finding, "missing"), key) ||
        (!known->noise && !is_ranked(search, who)))
        return NAN;
    if (!known->noise) {
        AUTO_SERIES series_set figures = series_collect(&who.take->runs, NULL);
        return reading_of(&figures, who.state->planned, who.state->planned->metric).figure;
    }
    bool usable = model_chance(known, member) >= 0.5 &&
                  level_has_run(search, f, space_levels(known->points, member)[f]);
    return usable ? model_expect(known, member).mean : NAN;
}

static effect find_effect(const tuning *search, size_t centre, size_t f)
{
    const space *points = &search->grid.points;
    effect found = {f, centre, 0, INFINITY, -INFINITY};
    for (size_t member = 0; member < points->count; member++) {
        bool differs_here = space_levels(points, member)[f] != space_levels(points, centre)[f];
        if (member != centre && !(differs_here && space_distance(points, centre, member) == 1))
            continue;
        double level = estimate(search, member, f);
        found.values += !isnan(level);
        found.worst = level < found.lowest ? member : found.worst;
        found.lowest = fmin(found.lowest, level);
        found.highest = fmax(found.highest, level);
    }
    return found;
}

static int largest_first(const void *left, const void *right)
{
    const effect *a = left, *b = right;
    double of_a = a->highest - a->lowest, of_b = b->highest - b->lowest;
    return of_a != of_b ? (of_a < of_b) - (of_a > of_b)
                        : (a->factor > b->factor) - (a->factor < b->factor);
}

json_t *effects_around(const tuning *search, const case_state *winner)
{
    size_t centre = 0, count = 0;
    while (search->members[centre].state != winner)
        centre++;
    AUTO_FREE effect *effects = NEW(effect, search->grid.points.factor_count);
    for (size_t f = 0; f < search->grid.points.factor_count; f++) {
        effects[count] = find_effect(search, centre, f);
        count += effects[count].values > 1;
    }
    qsort(effects, count, sizeof *effects, largest_first);
    double noise = search->guide.main.noise ? search->guide.main.noise : RACE_NOISE;
    double least =
        fmax(log1p(search->in->plan->settings.compare.margin), NOISES_THAT_MATTER * noise);
    json_t *listed = json_array();
    EACH_OF (const effect, one, effects, count) {
        const char *axis = value_text_at(search->grid.names, one->factor);
        double ratio = exp(one->highest - one->lowest);
        const json_t *of_worst = search->members[one->worst].state->planned->axes;
        value_push(listed, json_pack("{s:s, s:o, s:o, s:b}", "axis", axis, "worst",
                                     value_share(value_get(of_worst, axis)), "speedup",
                                     value_number(ratio < LARGEST_RATIO ? ratio : NAN), "mattered",
                                     one->highest - one->lowest > least));
    }
    return listed;
}
