#include "run/execute.h"

#include "base/clock.h"
#include "base/notice.h"
#include "base/secrets.h"
#include "base/status.h"
#include "base/words.h"
#include "run/subject.h"
#include "store/foreign.h"
#include "system/fingerprint.h"
#include "system/interrupt.h"
#include "system/process.h"

#include <math.h>

#define SIGNAL_SKEW_S 0.3

PRINTF_LIKE(3) static void set_status(run *ended, int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *reason = text_vformat(format, arguments);
    va_end(arguments);
    ended->status = status;
    free(ended->reason);
    ended->reason = secrets_mask(reason);
}

static run begin_run(const sitting *in, turn when)
{
    run fresh = {.id = identifier_random(),
                 .round_id = when.round_id,
                 .round = when.round,
                 .position = when.position,
                 .role = when.role,
                 .limit_s = in->plan->settings.measure.timeout_s,
                 .warnings = json_array()};
    memcpy(fresh.started, clock_utc().text, sizeof fresh.started - 1);
    return fresh;
}

/* The revision under which `bfw compare` finds the run. A failure has one too, or a gate would
 * pass over a commit that does not build; and a dirty build never pools with its commit. */
static void settle_revision(const sitting *in, const subject *member, run *ended)
{
    AUTO_FREE char *own = ended->revision;
    const char *revision = own;
    ended->revision = NULL;
    if (!text_equal(in->options.kind, "run") ||
        (ended->role != ROLE_MEASURED && ended->status == BFW_OK))
        return;
    for (size_t i = member->take.runs.count; i && !revision && ended->status != BFW_OK; i--)
        revision = member->take.runs.items[i - 1].revision;
    revision = text_or(revision, value_get_text(member->build, "commit"));
    const char *suffix = text_or(value_get_text(member->build, "suffix"), "");
    if (revision)
        ended->revision = text_format("%s%s", revision, text_ends(revision, suffix) ? "" : suffix);
}

/* The measured command stands for the run, or else the last one. Their logs come condensed. */
static bool commit(sitting *in, subject *member, run *ended, const json_t *processes, failure *why)
{
    settle_revision(in, member, ended);
    AUTO_BUFFER buffer out = {0}, err = {0};
    const json_t *main_process = NULL;
    EACH_ITEM (process, processes) {
        bool measured = value_get_flag(process, "measured");
        if (measured || !value_get_flag(main_process, "measured"))
            main_process = process;
        if (measured || !value_get_flag(process, "ok")) {
            buffer_text(&out, value_get_text(process, "out"));
            buffer_text(&err, value_get_text(process, "err"));
        }
    }
    AUTO_FREE char *title = plan_case_title(in->plan, member->index);
    json_t *variables = value_get(main_process, "env")
                            ? secrets_mask_variables(value_get(main_process, "env"))
                            : value_share(member->environment);
    AUTO_JSON json_t *invocation = json_pack(
        "{s:o, s:o, s:o, s:o}", "title", value_text(title), "command",
        secrets_mask_value(value_get(main_process, "argv")), "env", secrets_mask_value(variables),
        "cwd", value_share(value_get(main_process, "cwd")));
    json_decref(variables);
    AUTO_FREE char *safe_out = secrets_mask(out.data), *safe_err = secrets_mask(err.data);
    return sitting_commit_run(in, member, ended, &(run_log){invocation, safe_out, safe_err}, why);
}

bool execute_store_failure(sitting *in, subject *member, const json_t *processes, failure *why)
{
    CLEANUP(run_free) run failed = begin_run(in, (turn){ROLE_PREPARE});
    set_status(&failed, member->status, "%s", member->reason);
    member->log_run = failed.id;
    return commit(in, member, &failed, processes, why);
}

/* Returns NULL, or the failed command as a list of processes. */
static json_t *run_before(const subject *member, run *ended)
{
    const json_t *words = value_get(member->params, "before");
    if (!json_array_size(words))
        return NULL;
    AUTO_FREE const char **argv = value_to_words(words);
    AUTO_PROCESS process_result result =
        process_run(&(process_request){.argv = argv,
                                       .variables = value_get(member->context, "env"),
                                       .directory = value_get_text(member->params, "cwd"),
                                       .timeout_s = ended->limit_s});
    if (result.status == BFW_OK)
        return NULL;
    set_status(ended, result.status, "`before` failed: %s", result.reason);
    AUTO_FREE char *out = capture_condense(result.out), *err = capture_condense(result.err);
    return json_pack("[{s:O, s:o, s:o}]", "argv", words, "out", value_text(out), "err",
                     value_text(err));
}

static void keep_records(run *ended, const subject *member, const json_t *records)
{
    ended->records = json_array();
    AUTO_JSON json_t *sources = json_array();
    bool has_sources = false;
    EACH_ITEM (record, records) {
        AUTO_JSON json_t *source = value_copy_map(record);
        value_push(ended->records, json_pack("{s:o, s:O}", "labels",
                                             secrets_mask_value(value_get(record, "labels")),
                                             "metrics", value_get(record, "metrics")));
        json_object_del(source, "labels");
        json_object_del(source, "metrics");
        value_push(sources, secrets_mask_value(source));
        has_sources |= value_get(record, "row") || value_get(record, "settings");
    }
    ended->sources = has_sources ? json_incref(sources) : NULL;
    ended->tool = text_copy(value_get_text(json_array_get(records, 0), "tool"));
    ended->revision =
        foreign_revision(plugin_tools(member->recipe->runner), json_array_get(records, 0));
}

static void check_figures(const sitting *in, const subject *member, run *ended)
{
    const bench_case *planned = &in->plan->cases[member->index];
    bool compared = planned->variant || !text_equal(in->options.kind, "run"), any = false,
         found = false;
    EACH_ITEM (record, ended->records) {
        json_t *metrics = value_get(record, "metrics");
        const json_t *figure = value_get(metrics, planned->metric);
        double value = value_get_number(figure, "value", NAN);
        EACH_MEMBER (name, other, metrics)
            any |= value_get(other, "value") != NULL;
        found |= figure != NULL;
        if (compared && figure && !(value > 0)) {
            if (ended->status == BFW_OK)
                set_status(ended, BFW_FAILED,
                           "%s is %g, and a compared metric must be positive and finite",
                           planned->metric, value);
            json_object_clear(metrics);
        }
    }
    if (ended->status == BFW_OK && !any)
        set_status(ended, BFW_FAILED, "no measurements: the run gave no finite figure");
    else if (ended->status == BFW_OK && compared && !found)
        set_status(ended, BFW_FAILED, "no measurements of the compared metric %s", planned->metric);
}

static void check_engine_unchanged(const subject *member, run *ended)
{
    EACH_MEMBER (path, print, member->watched)
        if (!text_equal(fingerprint_inode(path).hex, json_string_value(print))) {
            set_status(
                ended, BFW_INVALID,
                "%s changed while bfw ran; run the same command again to measure it as it is now",
                path);
            return;
        }
}

typedef struct effort {
    double cpu_s;
    bool ran, exited_well, terminated;
} effort;

static effort add_up(run *ended, const json_t *processes, double hook_s)
{
    effort total = {.exited_well = true};
    EACH_ITEM (process, processes) {
        total.cpu_s += value_get_number(process, "cpu_s", NAN);
        total.terminated |= value_get_flag(process, "terminated");
        if (value_get_flag(process, "measured")) {
            total.ran = true;
            total.exited_well &= value_get_flag(process, "ok");
            ended->wall_s += value_get_number(process, "wall_s", 0);
        }
    }
    if (!total.ran) {
        ended->wall_s = hook_s;
        total.cpu_s = NAN;
    }
    return total;
}

static void judge(sitting *in, subject *member, run *ended, const hook_reply *reply, double hook_s)
{
    effort total = add_up(ended, reply->processes, hook_s);
    const char *disturbed = watch_after_run(&in->watch, total.cpu_s, ended->warnings);
    /* A scheduler signals every process at once, and the engine may be the first to hear it. */
    if (total.terminated && reply->status == BFW_FAILED)
        interrupt_sleep(SIGNAL_SKEW_S);
    EACH_ITEM (warning, reply->warnings)
        value_push(ended->warnings, secrets_mask_value(warning));
    if (reply->status != BFW_OK &&
        !(ended->role == ROLE_SETUP && total.ran && total.exited_well && !reply->died))
        set_status(ended, reply->status, "%s", reply->reason);
    if (ended->role == ROLE_SETUP)
        return;
    if (ended->status == BFW_INVALID && !value_get_flag(member->params, "verify")) {
        value_push(ended->warnings, value_text(ended->reason));
        ended->status = BFW_OK;
        text_assign(&ended->reason, NULL);
    }
    json_object_update(member->details, value_get(reply->answer, "details"));
    keep_records(ended, member, disturbed ? NULL : reply->records);
    if (disturbed)
        set_status(ended, BFW_FAILED, "%s", disturbed);
    check_figures(in, member, ended);
    check_engine_unchanged(member, ended);
}

static json_t *call_runner(sitting *in, subject *member, run *ended)
{
    AUTO_JSON json_t *about_run =
        json_pack("{s:s, s:s}", "role", run_role_name(ended->role), "run_id", ended->id.hex);
    watch_before_run(&in->watch);
    double started = clock_steady();
    AUTO_REPLY hook_reply reply =
        plugin_call(member->recipe->runner,
                    &(hook_call){"run", member->params, member->context, about_run,
                                 .metrics = member->recipe->metrics, .timeout_s = ended->limit_s});
    judge(in, member, ended, &reply, clock_steady() - started);
    EACH_ITEM (process, reply.processes)
        if (!member->command && value_get_flag(process, "measured"))
            member->command = value_share(value_get(process, "argv"));
    return json_incref(reply.processes);
}

static void count_run(sitting *in, subject *member, const run *ended)
{
    size_t runs_left = member->left || !member->runs_left ? 0 : member->runs_left - 1;
    double cost_s = ended->wall_s + in->plan->settings.measure.cooldown_s;
    sitting_expect(in, member, 0);
    if (ended->status == BFW_OK)
        member->typical_s = member->typical_s > 0 ? 0.7 * member->typical_s + 0.3 * cost_s : cost_s;
    sitting_expect(in, member, runs_left);
    in->progress.done++;
    in->progress.measured_s += cost_s;
    if (in->options.on_run)
        in->options.on_run(&in->progress, ended, in->plan->cases[member->index].metric);
}

bool execute_run(sitting *in, subject *member, turn when, failure *why)
{
    static const char *const stages[] = {"round", "warm-up", "lead-in", "setup"};
    free(in->progress.title);
    in->progress.title = plan_case_title(in->plan, member->index);
    in->progress.stage = stages[when.role];
    in->progress.round = when.role == ROLE_MEASURED ? when.round : 0;
    if (!interrupt_sleep(in->plan->settings.measure.cooldown_s))
        return false;
    CLEANUP(run_free) run ended = begin_run(in, when);
    AUTO_JSON json_t *processes = run_before(member, &ended);
    if (!processes)
        processes = call_runner(in, member, &ended);
    if (interrupt_signal())
        return false;

    member->failures_in_a_row = ended.status == BFW_FAILED ? member->failures_in_a_row + 1 : 0;
    ended.decisive = ended.status != BFW_OK && (ended.status != BFW_FAILED ||
                                                member->failures_in_a_row > 1 || when.one_strike);
    member->left |= ended.decisive;
    if (member->is_setup) {
        subject_fail(member, ended.status, ended.reason);
        member->log_run = ended.id;
    }
    if (!commit(in, member, &ended, processes, why))
        return false;
    count_run(in, member, &ended);
    return true;
}
