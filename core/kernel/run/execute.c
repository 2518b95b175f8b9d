#include "run/execute.h"

#include "base/clock.h"
#include "run/checks.h"
#include "run/commit.h"
#include "system/interrupt.h"
#include "system/process.h"

#define SHORTEST_SUSPEND_S 1.0

/* False, with its log in `processes`, if it failed. */
static bool run_before(const case_state *state, run *ended, process_logs *processes)
{
    json_t *words = value_get(state->params, "before");
    if (!json_array_size(words))
        return true;
    AUTO_FREE const char **argv = value_to_words(words);
    AUTO_PROCESS process_result result =
        process_run(&(process_request){.argv = argv,
                                       .variables = value_get(state->context, "env"),
                                       .directory = value_get_text(state->params, "cwd"),
                                       .timeout_s = ended->limit_s});
    if (result.left_work)
        value_push(ended->warnings, value_text("`before` left work in the background, which bfw "
                                               "killed before the run"));
    if (result.status == BFW_OK)
        return true;
    run_set_status(ended, result.status, "`before` failed: %s", result.reason);
    APPEND(processes->items, processes->count,
           (process_log){json_incref(words), .out = capture_condense(result.out),
                         .err = capture_condense(result.err)});
    return false;
}

static hook_reply call_runner(const case_state *state, const run *ended)
{
    AUTO_JSON json_t *context = value_copy_map(state->context);
    value_set_text(context, "role", run_role_name(ended->role));
    value_set_text(context, "run_id", ended->id.hex);
    value_set_text(context, "round_id", text_or(identifier_text(&ended->round_id), ended->id.hex));
    return plugin_call(state->recipe->runner, &(hook_call){HOOK_RUN, state->params, context,
                                                           .metrics = state->recipe->metrics,
                                                           .timeout_s = ended->limit_s});
}

static bool is_compared(const sitting *in, const case_state *state)
{
    return state->planned->variant || in->options.kind != SITTING_RUN;
}

static void check_undisturbed(run *ended, double slept_s, int pauses)
{
    if (interrupt_pauses() != pauses)
        value_push(ended->warnings,
                   value_text("bfw was paused while the engine ran, which can stall its "
                              "output; leave the run out with `bfw exclude`"));
    if (ended->role == ROLE_SETUP || clock_slept() - slept_s < SHORTEST_SUSPEND_S)
        return;
    record_list_free(&ended->records);
    run_set_status(ended, BFW_FAILED, "the machine was suspended during the run");
}

static void measure(sitting *in, case_state *state, sharing *shared, run *ended,
                    process_logs *processes)
{
    if (!in->probes)
        in->probes = probes_start(in->plan);
    probes_before_run(in->probes, plan_judges_a_probe(in->plan, state->planned));
    double began_s = clock_steady(), slept_s = clock_slept();
    int pauses = interrupt_pauses();
    AUTO_REPLY hook_reply reply;
    if (!shared || !sharing_take_turn(shared, ended, &reply))
        reply = call_runner(state, ended);
    checks_read_reply(ended, state, &reply, clock_steady() - began_s);
    *processes = reply.processes;
    reply.processes = (process_logs){0};
    check_undisturbed(ended, slept_s, pauses);
    if (ended->role != ROLE_SETUP)
        checks_figures(ended, state, false);
    probes_after_run(in->probes, ended, processes);
    if (ended->role == ROLE_SETUP)
        return;
    checks_figures(ended, state, is_compared(in, state));
    checks_unchanged(ended, state);
    EACH_PROCESS (log, *processes)
        if (!state->command && log->measured)
            state->command = json_incref(log->argv);
}

/* No report shows a setup's own run. */
static void warn_of_left_work(sitting *in, const case_state *setup, const process_logs *processes)
{
    const case_group *group = &in->plan->groups[setup->planned->group];
    EACH_PROCESS (log, *processes)
        for (size_t i = 0; i < group->count && log->left_work; i++)
            if (in->cases[group->members[i]].described)
                value_push_once(in->cases[group->members[i]].warnings,
                                value_text("`setup` left work in the background, which bfw killed "
                                           "before the first run"));
}

static run begin_run(const sitting *in, const case_state *state, const turn *when)
{
    run begun = commit_begin_run(in, when->role);
    begun.round_id = when->round_id;
    begun.round = when->round;
    begun.position = when->position;
    begun.schedule = (run_schedule){.method = SITTING_METHOD,
                                    .after = in->last_take,
                                    .unwarmed = when->automatic && !state->runs_made,
                                    .balanced = when->balanced};
    return begun;
}

static void settle_consequences(case_state *state, run *ended, bool one_strike)
{
    state->runs_made++;
    state->failures_in_a_row = ended->status == BFW_FAILED ? state->failures_in_a_row + 1 : 0;
    ended->decisive = ended->status != BFW_OK &&
                      (ended->status != BFW_FAILED || state->failures_in_a_row > 1 || one_strike);
    state->left |= ended->decisive;
    if (state->is_setup) {
        case_set_status(state, ended->status, ended->reason);
        state->log_run = ended->id;
    }
}

bool execute_run(sitting *in, player who, turn when, failure *why)
{
    static const char *const stages[] = {"round", "warm-up", "lead-in", "setup"};
    case_state *state = who.state;
    double cooldown_s = in->plan->settings.measure.cooldown_s;
    progress_enter(in->progress, plan_case_title(in->plan, state->index), stages[when.role],
                   when.role == ROLE_MEASURED ? when.round : 0);
    if (!interrupt_sleep(cooldown_s))
        return false;
    CLEANUP(run_free) run ended = begin_run(in, state, &when);
    CLEANUP(process_logs_free) process_logs processes = {0};
    if (run_before(state, &ended, &processes))
        measure(in, state, when.shared, &ended, &processes);
    if (interrupt_signal())
        return false;
    if (state->is_setup)
        warn_of_left_work(in, state, &processes);

    in->last_ended_s = clock_steady();
    ended.schedule.over_budget = when.deadline_s > 0 && in->last_ended_s >= when.deadline_s;
    settle_consequences(state, &ended, when.one_strike);
    if (!commit_run(in, who, &ended, &processes, why))
        return false;
    in->last_take = ended.take;
    progress_count_run(in->progress, state->index, &ended, ended.wall_s + cooldown_s,
                       state->planned->metric);
    return true;
}
