#include "schedule/subject.h"

#include "base/notice.h"
#include "base/secrets.h"
#include "base/status.h"
#include "plan/references.h"
#include "schedule/execute.h"
#include "schedule/takes.h"
#include "system/build.h"
#include "system/cache.h"
#include "system/environment.h"
#include "system/fingerprint.h"
#include "system/interrupt.h"
#include "system/machine.h"
#include "system/process.h"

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

/* The variables that are inherited beyond the base list, and so belong in the fingerprint. */
static json_t *passed_variables(const subject *member)
{
    AUTO_JSON json_t *patterns = json_pack("[s]", "LD_PRELOAD");
    json_array_extend(patterns, value_get(plugin_description(member->recipe->runner), "inherit"));
    json_array_extend(patterns, value_get(member->params, "pass_env"));
    json_t *passed = environment_matching(patterns);
    EACH_MEMBER (name, value, value_get(member->params, "env"))
        json_object_del(passed, name);
    return passed;
}

static void make_context(const sitting *in, subject *member, const char *work)
{
    json_t *of_case = passed_variables(member), *whole = environment_base();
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

/* What lies there is the setup's or the build's doing, and they count in their own right. */
static bool is_made_by_bfw(const subject *member, const char *path)
{
    return strstr(path, value_get_text(member->context, "work")) ||
           (member->build && strstr(path, value_get_text(member->build, "root")));
}

/* The program and scripts of a command that the runner knows nothing of. One that is not found
 * may exist only in a container, and is otherwise reported when it is run. */
static void fingerprint_command(subject *member, const char *part, const json_t *command,
                                const json_t *more)
{
    AUTO_JSON json_t *words = json_array();
    const json_t *lists[] = {command, more};
    for (size_t i = 0; i < LENGTH(lists); i++)
        EACH_ITEM (word, lists[i]) {
            bool own = json_is_string(word) && !is_made_by_bfw(member, json_string_value(word)) &&
                       !references_mention(word, "");
            if (!own && !json_array_size(words))
                return;
            value_push(words, own ? value_share(word) : value_text(""));
        }
    AUTO_FREE const char **argv = value_to_words(words);
    failure not_found;
    AUTO_JSON json_t *files =
        command ? fingerprint_program_files(argv, value_get(member->context, "env"),
                                            value_get_text(member->params, "cwd"), &not_found)
                : NULL;
    identifier print;
    json_array_append(value_get(files, "scripts"), value_get(files, "program"));
    if (files && fingerprint_contents(value_get(files, "scripts"), &print, &not_found))
        value_push(value_list_at(member->fingerprint, part), value_text(print.hex));
}

static bool fingerprint_inputs(subject *member, failure *why)
{
    AUTO_BUFFER buffer prints = {0};
    EACH_ITEM (input, value_get(member->params, "inputs")) {
        AUTO_FREE char *path = value_show(input);
        identifier print;
        if (is_made_by_bfw(member, path))
            continue;
        if (!fingerprint_stat(path, &print, why))
            return FAIL(why, "the input %s", why->text);
        buffer_text(&prints, print.hex);
    }
    if (prints.length)
        value_set_text(member->fingerprint, "inputs", identifier_of_text(prints.data).hex);
    return true;
}

static void add_own_parts(const sitting *in, subject *member)
{
    json_t *parts = member->fingerprint;
    const measure_settings *measure = &in->plan->settings.measure;
    const case_group *group = &in->plan->groups[in->plan->cases[member->index].group];
    json_object_update(parts, (json_t *)machine_fingerprint());
    value_set(parts, "runner version",
              value_share(value_get(plugin_description(member->recipe->runner), "version")));
    if (measure->lead_in)
        value_set(parts, "lead_in", json_true());
    if (measure->cooldown_s > 0)
        value_set(parts, "cooldown", json_real(measure->cooldown_s));
    AUTO_JSON json_t *places =
        json_pack("{s:o}", "config_dir", value_text(in->plan->settings.config_dir));
    for (size_t i = 0; i < group->setup_count; i++) {
        AUTO_JSON json_t *params = references_fill(group->setups[i].params, places);
        value_push(value_list_at(parts, "setup"), value_text(group->setups[i].portable_key.hex));
        fingerprint_command(member, "setup", value_get(params, "command"),
                            value_get(params, "args"));
    }
    fingerprint_command(member, "wrap", value_get(member->params, "wrap"), NULL);
    fingerprint_command(member, "before", value_get(member->params, "before"), NULL);
    if (member->build)
        value_set(parts, "build",
                  value_format("%s%s", text_or(value_get_text(member->build, "commit"), ""),
                               value_get_text(member->build, "suffix")));
    AUTO_JSON json_t *passed = passed_variables(member);
    json_object_del(passed, "PATH");
    if (json_object_size(passed))
        value_set(parts, "environment", secrets_mask_variables(passed));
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
    add_own_parts(in, member);
    failure why;
    if ((member->status == BFW_OK || member->status == BFW_PENDING) &&
        !fingerprint_inputs(member, &why))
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

json_t *subject_pasteable_command(const sitting *in, const subject *member)
{
    AUTO_JSON json_t *state = sitting_state_of(in, member), *assignments = json_array();
    json_t *command = value_get(state, "command"), *wrap = value_get(member->params, "wrap");
    const char *directory = value_get_text(member->params, "cwd");
    json_t *words = directory && !value_has_text(command, directory)
                        ? json_pack("[sss]", "env", "-C", directory)
                        : json_pack("[s]", "env");
    bool moved = json_array_size(words) > 1;
    EACH_MEMBER (name, value, value_get(member->params, "env")) {
        AUTO_JSON json_t *assignment =
            value_format("%s=%s", name, text_or(json_string_value(value), ""));
        if (!json_is_string(value)) {
            value_push(words, value_text("-u"));
            value_push(words, value_text(name));
        } else if (!value_has_text(command, json_string_value(assignment)) &&
                   !value_has_text(command, name)) {
            value_push(assignments, json_incref(assignment));
        }
    }
    json_array_extend(words, assignments);
    if (json_array_size(words) == 1)
        json_array_clear(words);
    if (!value_has_text(command, value_text_at(wrap, 0)))
        json_array_extend(words, wrap);
    EACH_ITEM (word, command) {
        const char *text = text_or(json_string_value(word), "");
        AUTO_FREE char *program =
            moved && !word_index && strchr(text, '/') ? process_find(text, NULL, directory) : NULL;
        value_push(words, value_text(text_or(program, text)));
    }
    return words;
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
