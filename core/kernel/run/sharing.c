#include "run/sharing.h"

#include "base/secrets.h"
#include "host/common_params.h"

#include <math.h>

struct sharing {
    const sitting *in;
    case_state **cases;
    size_t case_count;
    bool broken;
    exchange *process; /* or NULL */
    identifier id;
    size_t *order, turn_count, next;
};

static bool is_memory(const plan *whole, const bench_case *planned, const char *metric)
{
    return text_equal(value_get_text(plan_metric(whole, planned, metric), "unit"), "B");
}

static bool judges_memory(const plan *whole, const bench_case *planned)
{
    const compare_settings *compare = &whole->settings.compare;
    bool judged = is_memory(whole, planned, planned->metric);
    EACH_MEMBER (metric, limit, compare->limits)
        judged |= is_memory(whole, planned, metric);
    EACH_ITEM (metric, compare->aims)
        judged |= is_memory(whole, planned, json_string_value(metric));
    return judged;
}

/* What bfw itself does for a process must be the same for all that share it. */
static bool are_started_alike(const case_state *a, const case_state *b)
{
    bool alike = a->recipe->runner == b->recipe->runner && !value_get(a->params, "before");
    EACH_MEMBER (name, entry, common_params())
        alike &= value_equal(value_get(a->params, name), value_get(b->params, name));
    return alike;
}

static json_t *describe_cases(const sharing *shared)
{
    json_t *cases = json_array();
    for (size_t i = 0; i < shared->case_count; i++)
        value_push(cases, json_pack("{s:O, s:O}", "params", shared->cases[i]->params, "context",
                                    shared->cases[i]->context));
    return json_pack("{s:o}", "cases", cases);
}

static hook_call call_for(const sharing *shared, hook_kind hook, const json_t *argument)
{
    const case_state *first = shared->cases[0];
    return (hook_call){
        hook,     first->params,          first->context,
        argument, first->recipe->metrics, shared->in->plan->settings.measure.timeout_s};
}

sharing *sharing_open(const sitting *in, const player *players, size_t count)
{
    const measure_settings *measure = &in->plan->settings.measure;
    if (count < 2 || measure->isolate || measure->cooldown_s > 0 || plugin_runs_in_process())
        return NULL;
    plugin *runner = players[0].state->recipe->runner;
    bool allowed = plugin_has(runner, HOOK_CAN_SHARE) && plugin_has(runner, HOOK_TURNS) &&
                   !judges_memory(in->plan, players[0].state->planned);
    sharing *shared = NEW(sharing, 1);
    *shared = (sharing){in, NEW(case_state *, count), count};
    for (size_t i = 0; i < count; i++) {
        shared->cases[i] = players[i].state;
        allowed &= are_started_alike(players[0].state, players[i].state);
    }
    AUTO_JSON json_t *cases = describe_cases(shared);
    hook_call asking = call_for(shared, HOOK_CAN_SHARE, cases);
    AUTO_REPLY hook_reply reply =
        allowed ? plugin_call(runner, &asking) : (hook_reply){BFW_SKIPPED};
    if (reply.status != BFW_OK)
        sharing_close(&shared);
    return shared;
}

static void end_process(sharing *shared)
{
    if (shared)
        exchange_close(&shared->process);
}

void sharing_close(sharing **shared)
{
    end_process(*shared);
    if (*shared) {
        free((void *)(*shared)->cases);
        free((*shared)->order);
    }
    free(*shared);
    *shared = NULL;
}

bool sharing_is_usable(const sharing *shared)
{
    return shared && !shared->broken;
}

bool sharing_has_next(const sharing *shared, const case_state *state)
{
    return shared->process && shared->next < shared->turn_count &&
           shared->cases[shared->order[shared->next]] == state;
}

void sharing_start(sharing *shared, case_state *const *turns, size_t count)
{
    end_process(shared);
    free(shared->order);
    shared->order = NEW(size_t, count);
    AUTO_JSON json_t *argument = describe_cases(shared);
    for (size_t turn = 0; turn < count; turn++) {
        while (shared->cases[shared->order[turn]] != turns[turn])
            shared->order[turn]++;
        value_push(value_list_at(argument, "order"), json_integer((json_int_t)shared->order[turn]));
    }
    shared->turn_count = count;
    shared->next = 0;
    shared->id = identifier_random();
    hook_call call = call_for(shared, HOOK_TURNS, argument);
    shared->process = exchange_open(shared->cases[0]->recipe->runner, &call);
}

bool sharing_take_turn(sharing *shared, run *ended, hook_reply *reply)
{
    bool is_first = shared->next++ == 0;
    *reply = exchange_next(shared->process, 0);
    if (!reply->partial || reply->status != BFW_OK)
        end_process(shared);
    shared->broken = !reply->partial && reply->status != BFW_TIMEOUT;
    /* A failure to start may be any variant's doing, and a lack of memory that of all together. */
    bool is_its_own = !shared->broken || (!is_first && reply->status == BFW_FAILED);
    if (is_its_own) {
        ended->schedule.process = shared->id;
        return true;
    }
    AUTO_FREE char *reason = secrets_mask(text_or(reply->reason, "it ended before its last turn"));
    value_push(
        ended->warnings,
        value_format("a process that the variants shared did not work, so each run got its own: %s",
                     reason));
    hook_reply_free(reply);
    return false;
}
