#include "run/prepare.h"

#include "base/notice.h"
#include "base/secrets.h"
#include "base/status.h"
#include "run/commit.h"
#include "run/context.h"
#include "run/identity.h"
#include "run/slips.h"
#include "system/build.h"
#include "system/interrupt.h"

static void absorb(case_state *state, const hook_reply *reply)
{
    json_object_update(state->details, reply->answer.details);
    json_object_update(value_get(state->context, "derived"), reply->answer.derived);
    EACH_ITEM (warning, reply->warnings)
        value_push_once(state->warnings, value_share(warning));
    if (reply->answer.command)
        value_replace(&state->command, value_share(reply->answer.command));
    case_set_status(state, reply->status, reply->reason);
}

static void take_fingerprint(const sitting *in, case_state *state, const hook_reply *reply)
{
    value_replace(&state->fingerprint, value_copy_map(reply->answer.fingerprint));
    value_replace(&state->watched, value_copy_map(reply->answer.watched));
    value_replace(&state->unseen,
                  reply->answer.unseen ? json_copy(reply->answer.unseen) : json_array());
    identity_add_surroundings(in, state);
    failure why;
    if ((state->status == BFW_OK || state->status == BFW_PENDING) &&
        !identity_add_inputs(state, &why))
        case_set_status(state, BFW_FAILED, why.text);
    value_replace(&state->fingerprint, secrets_mask_value(state->fingerprint));
}

static hook_reply call(const sitting *in, case_state *state, hook_kind hook)
{
    context_show_baseline(in, state);
    AUTO_JSON json_t *context = value_copy_map(state->context);
    if (hook == HOOK_PREPARE)
        value_set(context, "fingerprint", value_share(state->fingerprint));
    return plugin_call(state->recipe->runner, &(hook_call){hook, state->params, context});
}

bool case_describe(sitting *in, case_state *state, failure *why)
{
    if (state->described)
        return true;
    state->described = true;
    state->details = json_object();
    state->warnings = json_array();
    const char *skipped = state->is_setup ? NULL : state->planned->skip_reason;
    if (skipped || !context_make(in, state, why)) {
        case_set_status(state, skipped ? BFW_SKIPPED : BFW_FAILED, text_or(skipped, why->text));
        return true;
    }
    case_state *baseline = context_baseline(in, state);
    if (baseline && !case_describe(in, baseline, why))
        return false;
    AUTO_REPLY hook_reply reply = call(in, state, HOOK_DESCRIBE);
    if (reply.answer.refused)
        return recipe_refuse(state->recipe, &in->plan->file, reply.answer.refused, reply.reason,
                             why);
    absorb(state, &reply);
    slips_warn(in->plan, state);
    const plugin *runner = state->recipe->runner;
    bool unbuilt = state->build && !value_get_flag(state->build, "ready");
    if ((unbuilt && state->status != BFW_SKIPPED) ||
        (plugin_has(runner, HOOK_PREPARE) && !plugin_has(runner, HOOK_DESCRIBE)))
        case_set_status(state, BFW_PENDING, unbuilt ? "not built yet" : NULL);
    take_fingerprint(in, state, &reply);
    return true;
}

/* Keeps the output of a failed build or prepare where `bfw log` finds it. */
static bool store_log(sitting *in, case_state *state, const process_logs *processes, failure *why)
{
    if (state->status == BFW_OK || state->status == BFW_SKIPPED || !processes->count)
        return true;
    return commit_failure(in, state, processes, why);
}

static bool build(sitting *in, case_state *state, failure *why)
{
    const json_t *command = NULL;
    const char *log = NULL;
    failure cause;
    int status = build_make(state->build, value_get(value_get(state->params, "build"), "steps"),
                            &command, &log, &cause);
    context_show_build(state);
    case_set_status(state, status, status == BFW_FAILED ? cause.text : NULL);
    process_log failed = {(json_t *)command,
                          .directory = (char *)value_get_text(state->build, "source"),
                          .err = (char *)log};
    return status != BFW_CANCELLED &&
           store_log(in, state, &(process_logs){&failed, command != NULL}, why);
}

/* Prepare is told the fingerprint, which before the build could not include the engine. */
static void describe_built(const sitting *in, case_state *state)
{
    AUTO_REPLY hook_reply reply = call(in, state, HOOK_DESCRIBE);
    take_fingerprint(in, state, &reply);
}

static bool prepare(sitting *in, case_state *state, failure *why)
{
    const plugin *runner = state->recipe->runner;
    bool known = state->status == BFW_OK && !plugin_has(runner, HOOK_PREPARE);
    if (known || (state->build && !build(in, state, why)))
        return known;
    if (state->build && state->status != BFW_OK)
        return true;
    if (state->build && plugin_has(runner, HOOK_PREPARE))
        describe_built(in, state);
    AUTO_REPLY hook_reply prepared = call(in, state, HOOK_PREPARE);
    absorb(state, &prepared);
    if (state->status != BFW_OK || !plugin_has(runner, HOOK_DESCRIBE)) {
        take_fingerprint(in, state, &prepared);
        return interrupt_signal() || store_log(in, state, &prepared.processes, why);
    }
    AUTO_REPLY hook_reply described = call(in, state, HOOK_DESCRIBE);
    absorb(state, &described);
    take_fingerprint(in, state, &described);
    if (state->status == BFW_PENDING)
        case_set_status(state, BFW_FAILED,
                        "the runner cannot tell what it would run, even after preparing");
    return interrupt_signal() || store_log(in, state, &described.processes, why);
}

bool case_prepare(sitting *in, case_state *state, failure *why)
{
    if (!case_describe(in, state, why))
        case_set_status(state, BFW_FAILED, why->text);
    if (state->prepared || state->status == BFW_SKIPPED || !state->context)
        return !interrupt_signal();
    state->prepared = true;
    case_state *baseline = context_baseline(in, state);
    if (baseline && !case_prepare(in, baseline, why))
        return false;
    progress_enter(in->progress, plan_case_title(in->plan, state->index), "preparing", 0);
    bool going = prepare(in, state, why);
    if (interrupt_signal())
        case_set_status(state, BFW_PENDING, NULL);
    else if (state->status != BFW_OK)
        notice(NOTICE_INFO, "%s: %s: %s", in->progress->title, status_name(state->status),
               state->reason);
    return going && !interrupt_signal();
}

bool case_settle(sitting *in, case_state *state, failure *why)
{
    if (!case_describe(in, state, why))
        case_set_status(state, BFW_FAILED, why->text);
    return state->status == BFW_OK || case_prepare(in, state, why);
}
