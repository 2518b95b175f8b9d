/* BFW_EXT_BACKGROUND, and the turns that a hook takes beside such a process. */
#include "base/clock.h"
#include "host/launch.h"
#include "system/engine.h"
#include "system/interrupt.h"

#include <math.h>
#include <unistd.h>

#define LONGEST_WAIT_S 0.1

static struct {
    launch *started;           /* NULL once it has ended */
    const bfw_process *result; /* from then on */
    bfw_process kept;          /* outlives the arena's marks */
    int32_t status;
    char *reason;
} beside;

static void finish(void)
{
    const bfw_process *result;
    hook_set_waiting(true);
    beside.status = launch_finish(beside.started, &result);
    hook_set_waiting(false);
    beside.started = NULL;
    beside.reason = text_copy(beside.status == BFW_OK ? NULL : current_hook.reason);
    beside.kept = *result;
    beside.kept.out = text_copy(result->out);
    beside.kept.err = text_copy(result->err);
    beside.result = &beside.kept;
}

static int32_t stop(const bfw_host *host, const bfw_process **out)
{
    (void)host;
    if (beside.started && current_hook.in_exec)
        return hook_fault("stop() cannot be called from on_line");
    if (beside.started) {
        process_poll(beside.started->running, 0);
        process_stop(beside.started->running);
        finish();
    }
    bfw_process *result = arena_keep(NEW(bfw_process, 1));
    *result = beside.result ? *beside.result : (bfw_process){sizeof *result, .exit_code = 127};
    result->out = text_or(arena_keep((char *)beside.kept.out), "");
    result->err = text_or(arena_keep((char *)beside.kept.err), "");
    if (out)
        *out = result;
    int32_t status = beside.status == BFW_OK ? BFW_OK : hook_stop(beside.status, beside.reason);
    free(beside.reason);
    memset(&beside, 0, sizeof beside);
    return status;
}

static int32_t start(const bfw_host *host, const bfw_command *command)
{
    if (beside.started)
        return hook_fault("a hook can have only one process in the background");
    stop(host, NULL);
    beside.started = launch_start(host, command, false);
    if (!beside.started)
        return BFW_FAILED;
    if (!process_keeper(beside.started->running))
        finish();
    return beside.status;
}

static int32_t explain_end(void)
{
    return beside.status != BFW_OK ? hook_stop(beside.status, beside.reason)
                                   : hook_stop(BFW_FAILED, "the engine exited before its time");
}

static int32_t poll_beside(const bfw_host *host, double wait_s)
{
    (void)host;
    if (current_hook.in_exec)
        return hook_fault("poll() cannot be called from on_line");
    wait_s = fmin(fmax(wait_s, 0), LONGEST_WAIT_S);
    hook_set_waiting(true);
    bool running = beside.started && process_poll(beside.started->running, wait_s);
    if (!beside.started && !beside.result)
        usleep((useconds_t)(1e6 * wait_s));
    hook_set_waiting(false);
    if (beside.started && !running)
        finish();
    if (interrupt_signal() || current_hook.worker->pulse->dismissed)
        return hook_stop(BFW_CANCELLED, "interrupted");
    if (beside.result)
        return explain_end();
    if (current_hook.timeout_s <= 0 ||
        clock_steady() - current_hook.began_s < current_hook.timeout_s)
        return BFW_OK;
    AUTO_FREE char *reason = text_format("the run was stopped at the limit of %s",
                                         units_show_duration(current_hook.timeout_s).text);
    return hook_stop(BFW_TIMEOUT, reason);
}

static const int32_t *processes(const bfw_host *host)
{
    (void)host;
    return engine_processes();
}

const bfw_background services_background = {sizeof(bfw_background), start, poll_beside, stop,
                                            processes};

void services_end_turn(const bfw_host *host, int32_t status)
{
    (void)host;
    if (beside.started)
        launch_log_turn(beside.started);
    hook_send_answer(MESSAGE_PART, status);
    current_hook.began_s = clock_steady();
    current_hook.record_count = 0;
}

void services_end_background(void)
{
    /* The hook's own verdict stands, and what its on_line refers to is gone. */
    AUTO_FREE char *reason = text_copy(current_hook.reason);
    if (beside.started)
        beside.started->command.on_line = NULL;
    stop(NULL, NULL);
    text_assign(&current_hook.reason, reason);
}
