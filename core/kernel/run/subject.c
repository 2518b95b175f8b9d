#include "run/subject.h"

#include "base/notice.h"
#include "base/secrets.h"
#include "base/status.h"
#include "plan/references.h"
#include "run/execute.h"
#include "run/identity.h"
#include "run/takes.h"
#include "system/build.h"
#include "system/cache.h"
#include "system/environment.h"
#include "system/interrupt.h"
#include "system/machine.h"

char *subject_work_directory(const sitting *in, size_t group)
{
    const bench_case *leader = &in->plan->cases[in->plan->groups[group].leader];
    AUTO_FREE char *identity =
        text_format("%s %s", value_get_text(machine_facts(), "id"), leader->recipe.key.hex);
    return cache_path("work", identifier_of_text(identity).hex);
}

void subject_fail(subject *member, int status, const char *reason)
{
    member->status = status;
    text_assign(&member->reason, reason);
}

static void replace(json_t **target, json_t *value)
{
    json_decref(*target);
    *target = value;
}

static void make_context(const sitting *in, subject *member, const char *work)
{
    json_t *of_case = identity_passed_variables(member), *whole = environment_base();
    json_object_update(whole, of_case);
    environment_apply(of_case, value_get(member->params, "env"));
    environment_apply(whole, value_get(member->params, "env"));
    member->environment = secrets_mask_variables(whole);
    member->context = json_pack("{s:O, s:b, s:o, s:o, s:o, s:{}}", "axes",
                                in->plan->cases[member->index].axes, "machine", true, "env", whole,
                                "case_env", of_case, "work", value_text(work), "derived");
}

static void show_build(subject *member)
{
    json_t *shown = value_copy_map(member->build);
    json_object_del(shown, "root");
    json_object_del(shown, "snapshot");
    if (member->build)
        value_set(member->context, "build", shown);
    else
        json_decref(shown);
}

/* Fills in the places. False if the source of its build cannot be found. */
static bool place(const sitting *in, subject *member, failure *why)
{
    if (member->context)
        return true;
    AUTO_FREE char *work = subject_work_directory(in, in->plan->cases[member->index].group);
    AUTO_JSON json_t *places =
        json_pack("{s:o, s:o}", "config_dir", value_text(in->plan->settings.config_dir), "work",
                  value_text(work));
    if (value_get(member->recipe->params, "build")) {
        AUTO_JSON json_t *parameter =
            references_fill(value_get(member->recipe->params, "build"), places);
        member->build = build_locate(parameter, why);
        if (!member->build)
            return false;
        value_set(places, "build.source", value_share(value_get(member->build, "source")));
        value_set(places, "build.dir", value_share(value_get(member->build, "dir")));
    }
    member->params = references_fill(member->recipe->params, places);
    make_context(in, member, work);
    show_build(member);
    return true;
}

static void absorb(subject *member, const hook_reply *reply)
{
    json_object_update(member->details, value_get(reply->answer, "details"));
    json_object_update(value_get(member->context, "derived"), value_get(reply->answer, "derived"));
    EACH_ITEM (warning, reply->warnings)
        value_push_once(member->warnings, value_share(warning));
    if (value_get(reply->answer, "command"))
        replace(&member->command, value_share(value_get(reply->answer, "command")));
    subject_fail(member, reply->status, reply->reason);
}

static void take_fingerprint(const sitting *in, subject *member, const hook_reply *reply)
{
    replace(&member->fingerprint, value_copy_map(value_get(reply->answer, "fingerprint")));
    replace(&member->watched, value_copy_map(value_get(reply->answer, "watched")));
    identity_add_surroundings(in, member);
    failure why;
    if ((member->status == BFW_OK || member->status == BFW_PENDING) &&
        !identity_add_inputs(member, &why))
        subject_fail(member, BFW_FAILED, why.text);
    replace(&member->fingerprint, secrets_mask_value(member->fingerprint));
}

static hook_reply call(const subject *member, const char *hook)
{
    return plugin_call(member->recipe->runner, &(hook_call){hook, member->params, member->context});
}

bool subject_describe(sitting *in, subject *member, failure *why)
{
    if (member->described)
        return true;
    member->described = true;
    member->details = json_object();
    member->warnings = json_array();
    const char *skipped = member->is_setup ? NULL : in->plan->cases[member->index].skip_reason;
    if (skipped || !place(in, member, why)) {
        subject_fail(member, skipped ? BFW_SKIPPED : BFW_FAILED, text_or(skipped, why->text));
        return true;
    }
    AUTO_REPLY hook_reply reply = call(member, "describe");
    if (value_get(reply.answer, "refused"))
        return recipe_refuse(member->recipe, &in->plan->file,
                             value_get_text(reply.answer, "refused"), reply.reason, why);
    absorb(member, &reply);
    const plugin *runner = member->recipe->runner;
    bool unbuilt = member->build && !value_get_flag(member->build, "ready");
    if ((unbuilt && member->status != BFW_SKIPPED) ||
        (plugin_has(runner, "prepare") && !plugin_has(runner, "describe")))
        subject_fail(member, BFW_PENDING, unbuilt ? "not built yet" : NULL);
    take_fingerprint(in, member, &reply);
    return true;
}

/* Keeps the output of a failed build or prepare where `bfw log` finds it. */
static bool store_log(sitting *in, subject *member, const json_t *processes, failure *why)
{
    if (member->status == BFW_OK || member->status == BFW_SKIPPED || !json_array_size(processes))
        return true;
    return execute_store_failure(in, member, processes, why);
}

static bool build(sitting *in, subject *member, failure *why)
{
    const json_t *command = NULL;
    const char *log = NULL;
    failure cause;
    int status = build_make(member->build, value_get(value_get(member->params, "build"), "steps"),
                            &command, &log, &cause);
    show_build(member);
    subject_fail(member, status, status == BFW_FAILED ? cause.text : NULL);
    AUTO_JSON json_t *processes =
        command ? json_pack("[{s:O, s:o, s:O}]", "argv", command, "err", value_text(log), "cwd",
                            value_get(member->build, "source"))
                : NULL;
    return status != BFW_CANCELLED && store_log(in, member, processes, why);
}

static bool prepare(sitting *in, subject *member, failure *why)
{
    const plugin *runner = member->recipe->runner;
    bool known = member->status == BFW_OK && !plugin_has(runner, "prepare");
    if (known || (member->build && !build(in, member, why)))
        return known;
    if (member->build && member->status != BFW_OK)
        return true;
    AUTO_REPLY hook_reply prepared = call(member, "prepare");
    absorb(member, &prepared);
    if (member->status != BFW_OK || !plugin_has(runner, "describe")) {
        take_fingerprint(in, member, &prepared);
        return interrupt_signal() || store_log(in, member, prepared.processes, why);
    }
    AUTO_REPLY hook_reply described = call(member, "describe");
    absorb(member, &described);
    take_fingerprint(in, member, &described);
    if (member->status == BFW_PENDING)
        subject_fail(member, BFW_FAILED,
                     "the runner cannot tell what it would run, even after preparing");
    return interrupt_signal() || store_log(in, member, described.processes, why);
}

bool subject_prepare(sitting *in, subject *member, failure *why)
{
    if (!subject_describe(in, member, why))
        subject_fail(member, BFW_FAILED, why->text);
    if (member->prepared || member->status == BFW_SKIPPED || !member->context)
        return !interrupt_signal();
    member->prepared = true;
    free(in->progress.title);
    in->progress.title = plan_case_title(in->plan, member->index);
    in->progress.stage = "preparing";
    in->progress.round = 0;
    bool going = prepare(in, member, why);
    if (interrupt_signal())
        subject_fail(member, BFW_PENDING, NULL);
    else if (member->status != BFW_OK)
        notice(NOTICE_INFO, "%s: %s: %s", in->progress.title, status_name(member->status),
               member->reason);
    return going && !interrupt_signal();
}

bool subject_settle(sitting *in, subject *member, failure *why)
{
    if (!subject_describe(in, member, why))
        subject_fail(member, BFW_FAILED, why->text);
    return member->status == BFW_OK || subject_prepare(in, member, why);
}

void subject_free(subject *member)
{
    json_t *values[] = {member->params,      member->context,     member->build,
                        member->environment, member->fingerprint, member->watched,
                        member->command,     member->details,     member->warnings};
    for (size_t i = 0; i < LENGTH(values); i++)
        json_decref(values[i]);
    free(member->reason);
    take_free(&member->take);
}
