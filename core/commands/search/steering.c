#include "search/steering.h"

#include "search/front.h"
#include "search/proposal.h"

#include <math.h>

#define AS_GOOD 0.02
enum { FRONT_EVERY = 3, FRONT_TRIES = 7 };

void steering_open(steering *out, const space *points, size_t limit_count, size_t aim_count,
                   size_t first, uint64_t seed)
{
    *out = (steering){
        {points, out->bounds, limit_count}, .limit_count = limit_count, aim_count, first, seed};
    EACH_OF (model, bound, out->bounds, limit_count)
        bound->points = points;
}

static attempt attempt_of(const steering *state, const sample *one)
{
    if (one->failed || (!isnan(one->figure) && one->coverage < state->fullest))
        return (attempt){one->point, NAN, true};
    return (attempt){one->point, one->figure, false,
                     one->sure && one->excess > 0 ? INFINITY : one->excess};
}

static attempt *attempts_of(const steering *state)
{
    attempt *attempts = NEW(attempt, state->count);
    for (size_t i = 0; i < state->count; i++)
        attempts[i] = attempt_of(state, &state->samples[i]);
    return attempts;
}

void steering_record(steering *state, sample next)
{
    APPEND(state->samples, state->count, next);
    for (size_t i = 0; i < state->limit_count; i++)
        model_record(&state->bounds[i],
                     (attempt){next.point, next.failed ? NAN : -next.excesses[i]});
    bool fuller = next.coverage > state->fullest;
    state->fullest = fmax(state->fullest, next.coverage);
    if (!fuller) {
        model_record(&state->main, attempt_of(state, &next));
        return;
    }
    AUTO_FREE attempt *attempts = attempts_of(state);
    model anew = model_of(state->main.points, attempts, state->count);
    model_free(&state->main);
    state->main = anew;
    state->main.bounds = state->bounds;
    state->main.bound_count = state->limit_count;
}

/* Frees `attempts`. */
static size_t propose_from(const steering *state, attempt *attempts, const model *bounds,
                           size_t bound_count)
{
    CLEANUP(model_free) model other = model_of(state->main.points, attempts, state->count);
    free(attempts);
    other.bounds = bounds;
    other.bound_count = bound_count;
    size_t point = proposal_next(&other, state->first, state->seed);
    return point != NO_POINT && model_chance(&state->main, point) > 0 ? point : NO_POINT;
}

/* While no point is within the limits, the search is for the least excess. */
static size_t approach_limits(const steering *state)
{
    attempt *attempts = attempts_of(state);
    for (size_t i = 0; i < state->count; i++) {
        attempts[i].figure = attempts[i].failed ? NAN : -state->samples[i].excess;
        attempts[i].excess = 0;
    }
    return propose_from(state, attempts, NULL, 0);
}

/* The samples that are usable and on the front, as far as single runs tell. */
static size_t find_front(const steering *state, size_t *members)
{
    AUTO_FREE double *figures = NEW(double, state->count * state->aim_count);
    front_table table = {figures, 0, state->aim_count, (bool[MOST_AIMS]){0}, AS_GOOD};
    for (size_t i = 0; i < state->count; i++) {
        const sample *one = &state->samples[i];
        bool usable = model_chance(&state->main, one->point) == 1;
        for (size_t aim = 0; aim < state->aim_count; aim++)
            usable &= !isnan(figures[table.count * state->aim_count + aim] = one->aims[aim]);
        if (usable)
            members[table.count++] = i;
    }
    size_t count = 0;
    for (size_t i = 0; i < table.count; i++)
        if (front_deficit(&table, i) < 0)
            members[count++] = members[i];
    return count;
}

/* Makes being as good as `anchor` in an aim one more limit on the attempts, and gives its model. */
static model bound_by(const steering *state, const sample *anchor, size_t aim, attempt *attempts)
{
    AUTO_FREE attempt *rooms = NEW(attempt, state->count);
    for (size_t i = 0; i < state->count; i++) {
        double room = state->samples[i].aims[aim] - anchor->aims[aim] + AS_GOOD;
        rooms[i] = (attempt){state->samples[i].point, isnan(room) ? NAN : tanh(room)};
        attempts[i].excess = room >= 0 ? attempts[i].excess : INFINITY;
    }
    return model_of(state->main.points, rooms, state->count);
}

/* In turn for each aim, and each member of the front: the best point by that aim, among those that
 * are as good as the member in all others. Once in each lap there is no such member. */
static size_t extend_front(const steering *state, size_t turn)
{
    AUTO_FREE size_t *members = NEW(size_t, state->count);
    size_t count = find_front(state, members), aimed = turn % state->aim_count;
    size_t place = turn / state->aim_count % (count + 1);
    const sample *anchor = place ? &state->samples[members[place - 1]] : NULL;
    attempt *attempts = attempts_of(state);
    for (size_t i = 0; i < state->count; i++)
        attempts[i].figure = attempts[i].failed ? NAN : state->samples[i].aims[aimed];
    model bounds[MOST_LIMITS + MOST_AIMS];
    size_t bound_count = state->limit_count;
    memcpy(bounds, state->bounds, sizeof state->bounds);
    for (size_t aim = 0; anchor && aim < state->aim_count; aim++)
        if (aim != aimed)
            bounds[bound_count++] = bound_by(state, anchor, aim, attempts);
    size_t point = propose_from(state, attempts, bounds, bound_count);
    for (size_t i = state->limit_count; i < bound_count; i++)
        model_free(&bounds[i]);
    return point != NO_POINT && !model_runs_of(&state->main, point) ? point : NO_POINT;
}

size_t steering_next(const steering *state)
{
    size_t usual = proposal_next(&state->main, state->first, state->seed), other = NO_POINT;
    if (state->count < MODEL_FIRST_RUNS || usual == NO_POINT)
        return usual;
    if (model_leader(&state->main) == NO_POINT) {
        other = approach_limits(state);
    } else if (state->aim_count > 1 &&
               (state->count % FRONT_EVERY == 0 || model_runs_of(&state->main, usual))) {
        /* The confirmation repeats the leader anyway, so a repeat gives way to the front. */
        for (size_t turn = 0; turn < FRONT_TRIES && other == NO_POINT; turn++)
            other = extend_front(state, state->count * FRONT_TRIES + turn);
    }
    return other != NO_POINT ? other : usual;
}

void steering_free(steering *state)
{
    model_free(&state->main);
    EACH_OF (model, bound, state->bounds, state->limit_count)
        model_free(bound);
    free(state->samples);
}
