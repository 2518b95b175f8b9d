#include "run/rounds.h"

#include "base/clock.h"
#include "judge/stats.h"
#include "run/execute.h"
#include "run/setup.h"
#include "run/subject.h"
#include "run/takes.h"

bool rounds_get_ready(sitting *in, subject *const *players, size_t count, failure *why)
{
    for (size_t i = 0; i < count; i++) {
        subject *member = players[i];
        AUTO_JSON json_t *before = json_incref(member->fingerprint);
        if (!subject_prepare(in, member, why))
            return false;
        if (member->status == BFW_OK && !json_equal(before, member->fingerprint))
            takes_attach(in, member, member->take.kind, member->take.scope);
        if (member->status == BFW_OK && !setup_group(in, in->plan->cases[member->index].group, why))
            return false;
    }
    return true;
}

static bool is_in(const subject *member)
{
    return member->status == BFW_OK && !member->left;
}

static bool warm_up(sitting *in, subject *member, size_t wanted, int64_t round, failure *why)
{
    for (; member->warmups < wanted && is_in(member); member->warmups++)
        if (!execute_run(in, member, (turn){ROLE_WARMUP, .round = round}, why))
            return false;
    return true;
}

bool rounds_play(sitting *in, subject *const *players, size_t count, int64_t number, identifier id,
                 bool one_strike, failure *why)
{
    const measure_settings *measure = &in->plan->settings.measure;
    for (size_t i = 0; i < count; i++)
        if (!warm_up(in, players[i], measure->warmup, number - 1, why))
            return false;
    AUTO_FREE size_t *order = NEW(size_t, count);
    /* Each group has its own seed, or a noise that favours one order would mislead all alike. */
    size_t group = SIZE_MAX;
    for (size_t i = 0; i < count; i++)
        if (in->plan->cases[players[i]->index].group < group)
            group = in->plan->cases[players[i]->index].group;
    stats_round_order(measure->seed + group, number - 1, order, count);
    bool led_in = !measure->lead_in;
    for (size_t position = 0; position < count; position++) {
        subject *member = players[order[position]];
        turn when = {ROLE_LEAD_IN, id, number, (int64_t)position, one_strike};
        if (!led_in && is_in(member) && !execute_run(in, member, when, why))
            return false;
        led_in |= is_in(member);
        when.role = ROLE_MEASURED;
        if (is_in(member) && !execute_run(in, member, when, why))
            return false;
    }
    return true;
}

bool rounds_wanted(sitting *in, contest *rules)
{
    CLEANUP(demand_free) demand state;
    demand_open(&state, in, rules);
    AUTO_FREE subject **players = NEW(subject *, rules->count);
    return demand_next(&state, players) > 0;
}

/* A variant that dropped out last time is tried alone first: if it drops out again, as a CUDA mode
 * on a CPU build always will, its baseline need not run at all. */
static bool try_returning(demand *state, failure *why)
{
    const contest *rules = state->rules;
    size_t warmups = rules->measure.warmup ? rules->measure.warmup : 1;
    for (size_t m = 1; m < rules->count && rules->compared; m++) {
        subject *member = rules->members[m];
        if (state->tallies[m].returning && demand_is_available(state, member) &&
            (!warm_up(state->in, member, warmups, state->last_round, why) ||
             !warm_up(state->in, member, warmups + member->failures_in_a_row, state->last_round,
                      why)))
            return false;
    }
    return true;
}

/* Preparing may change a fingerprint or rule a case out, and so change who is wanted. */
static bool ready_wanted(sitting *in, contest *rules, subject **players, failure *why)
{
    for (bool unprepared = true; unprepared;) {
        CLEANUP(demand_free) demand state;
        demand_open(&state, in, rules);
        size_t count = demand_next(&state, players);
        unprepared = false;
        for (size_t i = 0; i < count; i++)
            unprepared |= !players[i]->prepared;
        if (!rounds_get_ready(in, players, count, why))
            return false;
    }
    return true;
}

/* Whether all have had their warm-ups already. Who drops out in one is in no round. */
static bool warm_players(demand *state, subject **players, size_t count, bool *were_warm,
                         failure *why)
{
    *were_warm = true;
    for (size_t i = 0; i < count; i++) {
        *were_warm &= players[i]->warmups >= (size_t)state->rules->measure.warmup;
        if (!warm_up(state->in, players[i], state->rules->measure.warmup, state->last_round, why))
            return false;
    }
    return true;
}

bool rounds_run(sitting *in, contest *rules, failure *why)
{
    AUTO_FREE subject **players = NEW(subject *, rules->count);
    if (!ready_wanted(in, rules, players, why))
        return false;
    CLEANUP(demand_free) demand state;
    demand_open(&state, in, rules);
    double began = clock_steady();
    if (!try_returning(&state, why))
        return false;
    for (size_t count; (count = demand_next(&state, players));) {
        bool were_warm;
        if (!rounds_get_ready(in, players, count, why) ||
            !warm_players(&state, players, count, &were_warm, why))
            return false;
        if (!were_warm)
            continue;
        identifier id = identifier_random();
        if (!rounds_play(in, players, count, ++state.last_round, id, false, why))
            return false;
        demand_count_round(&state, id.hex);
        state.began = began;
    }
    return true;
}
