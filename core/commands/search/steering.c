#include "search/steering.h"

#include "search/front.h"
#include "search/proposal.h"

#include <math.h>

#define FULL_SLACK_AT 0.1 /* an excess beyond which more makes no difference */
#define AS_GOOD 0.02
enum { FRONT_EVERY = 3 };

static attempt attempt_of(const steering *state, const sample *one)
{
    bool partial = !isnan(one->figure) && one->coverage < state->fullest;
    if (partial || one->final)
        return (attempt){one->point, partial ? NAN : one->figure, -1, true};
    return (attempt){one->point, one->figure, fmax(-1, fmin(1, -one->excess / FULL_SLACK_AT))};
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
}

/* Frees `attempts`. */
static size_t propose_from(const steering *state, attempt *attempts)
{
    CLEANUP(model_free) model other = model_of(state->main.points, attempts, state->count);
    free(attempts);
    size_t point = proposal_next(&other, state->first, state->seed);
    return point != NO_POINT && model_chance(&state->main, point) > 0 ? point : NO_POINT;
}

/* While no point is within the limits, the search is for the least excess. */
static size_t approach_limits(const steering *state)
{
    attempt *attempts = NEW(attempt, state->count);
    for (size_t i = 0; i < state->count; i++) {
        const sample *one = &state->samples[i];
        bool failed = isnan(one->excess);
        attempts[i] = (attempt){one->point, -one->excess, failed ? -1 : 1, failed};
    }
    return propose_from(state, attempts);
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

/* In turn for each aim, and each member of the front: the best point by that aim, among those that
 * are as good as the member in all others. Once in each lap there is no such member. */
static size_t extend_front(const steering *state, size_t turn)
{
    AUTO_FREE size_t *members = NEW(size_t, state->count);
    size_t count = find_front(state, members), aimed = turn % state->aim_count;
    size_t place = turn / state->aim_count % (count + 1);
    const sample *anchor = place ? &state->samples[members[place - 1]] : NULL;
    attempt *attempts = attempts_of(state);
    for (size_t i = 0; i < state->count; i++) {
        const double *aims = state->samples[i].aims;
        attempts[i].figure = isnan(attempts[i].figure) ? NAN : aims[aimed];
        for (size_t aim = 0; anchor && aim < state->aim_count; aim++)
            if (aim != aimed && !(aims[aim] >= anchor->aims[aim] - AS_GOOD))
                attempts[i].slack = -1;
    }
    size_t point = propose_from(state, attempts);
    return point != NO_POINT && !model_runs_of(&state->main, point) ? point : NO_POINT;
}

size_t steering_next(const steering *state)
{
    bool begun = state->count >= MODEL_FIRST_RUNS;
    size_t point = NO_POINT;
    if (begun && model_leader(&state->main, NULL) == NO_POINT)
        point = approach_limits(state);
    else if (begun && state->aim_count > 1 && state->count % FRONT_EVERY == 0)
        point = extend_front(state, (state->count - MODEL_FIRST_RUNS) / FRONT_EVERY);
    return point != NO_POINT ? point : proposal_next(&state->main, state->first, state->seed);
}

void steering_free(steering *state)
{
    model_free(&state->main);
    free(state->samples);
}
