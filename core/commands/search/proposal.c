#include "search/proposal.h"

#include <math.h>

enum { CANDIDATES = 128, MOST_NEIGHBOURS = 96, MOST_REPEATS = 3, MOST_REPEATS_AMONG_FEW = 5 };

typedef struct dice {
    unsigned short state[3];
} dice;

static dice dice_for(uint64_t seed, size_t runs)
{
    uint64_t mixed = (seed + runs) * 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ mixed >> 32) * 0x9E3779B97F4A7C15U;
    return (dice){{mixed >> 16, mixed >> 32, mixed >> 48}};
}

static size_t below(dice *random, size_t limit)
{
    return (size_t)(erand48(random->state) * (double)limit);
}

static size_t untried_point(const model *state, dice *random)
{
    size_t count = state->points->count, start = below(random, count);
    for (size_t i = 0; i < count; i++)
        if (!model_runs_of(state, (start + i) % count))
            return (start + i) % count;
    return NO_POINT;
}

/* Changes several factors of the leader. Where the matrix lacks that point, any other will do. */
static size_t mutation(const space *points, size_t leader, dice *random)
{
    const int32_t *original = space_levels(points, leader);
    AUTO_FREE int32_t *levels = NEW(int32_t, points->factor_count);
    memcpy(levels, original, points->factor_count * sizeof *levels);
    for (size_t changes = 2 + below(random, points->factor_count); changes; changes--) {
        size_t f = below(random, points->factor_count);
        const factor *changed = &points->factors[f];
        if (original[f] == NO_LEVEL)
            continue;
        if (changed->ordered && below(random, 2)) {
            int32_t beside = original[f] + (below(random, 2) ? 1 : -1);
            levels[f] = beside >= 0 && beside < changed->levels ? beside : original[f];
        } else {
            levels[f] = (int32_t)below(random, changed->levels);
        }
    }
    size_t point = space_find(points, levels);
    return point == NO_POINT ? below(random, points->count) : point;
}

/* The leader, a fair sample of its changes in one factor, and then mutations. */
static void gather_candidates(const space *points, size_t leader, dice *random, size_t *candidates)
{
    size_t seen = 0;
    candidates[0] = leader;
    for (size_t point = 0; point < points->count; point++) {
        if (point == leader || space_distance(points, leader, point) > 1)
            continue;
        size_t place = seen < MOST_NEIGHBOURS ? seen : below(random, seen + 1);
        if (place < MOST_NEIGHBOURS)
            candidates[1 + place] = point;
        seen++;
    }
    for (size_t i = 1 + (seen < MOST_NEIGHBOURS ? seen : MOST_NEIGHBOURS); i < CANDIDATES; i++)
        candidates[i] = mutation(points, leader, random);
}

/* What one more run of `point` promises, where the leader is expected to give `bar`. */
static double promise_of(const model *state, size_t point, double bar)
{
    belief expected = model_expect(state, point);
    double lead = (expected.mean - bar) / (2 * expected.deviation);
    double gain = expected.deviation *
                  (lead * erfc(-lead / M_SQRT2) / 2 + exp(-lead * lead / 2) / sqrt(2 * M_PI));
    /* A run teaches little about a point that is known better than the noise. */
    return gain * (1 - state->noise / hypot(state->noise, expected.deviation));
}

size_t proposal_next(const model *state, size_t first, uint64_t seed)
{
    const space *points = state->points;
    dice random = dice_for(seed, state->count);
    size_t leader = state->noise ? model_leader(state) : NO_POINT;
    if (leader == NO_POINT)
        return state->count ? untried_point(state, &random) : first;
    size_t candidates[CANDIDATES], chosen = leader;
    bool all = points->count <= CANDIDATES;
    if (!all)
        gather_candidates(points, leader, &random, candidates);
    double bar = model_expect(state, leader).mean, most = -1;
    for (size_t i = 0; i < (all ? points->count : CANDIDATES); i++) {
        size_t point = all ? i : candidates[i];
        double chance = model_chance(state, point);
        if (!chance || model_runs_of(state, point) >= (all ? MOST_REPEATS_AMONG_FEW : MOST_REPEATS))
            continue;
        double promise = chance * promise_of(state, point, bar);
        if (promise > most) {
            most = promise;
            chosen = point;
        }
    }
    return chosen;
}
