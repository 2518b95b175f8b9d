#include "host/launch.h"

#include "base/clock.h"
#include "base/files.h"
#include "system/engine.h"
#include "system/environment.h"

#include <math.h>
#include <signal.h>

static void relay_line(void *user, int stream, const char *line)
{
    const launch *started = user;
    if (!started->command.on_line)
        return;
    current_hook.in_exec = true;
    hook_set_waiting(false);
    started->command.on_line(started->host, started->command.user, stream, line);
    hook_set_waiting(true);
    current_hook.in_exec = false;
}

/* NULL stands for bfw's own. */
static json_t *variables_for(const bfw_command *command)
{
    const json_t *of_case =
        command->flags & BFW_OWN_ENVIRONMENT ? NULL : value_get(current_hook.context, "env");
    if (!command->env && !command->cwd)
        return json_incref((json_t *)of_case);
    AUTO_FREE char *directory = command->cwd ? path_absolute(command->cwd) : NULL;
    AUTO_JSON json_t *changes = json_pack("{s:s*}", "PWD", directory);
    json_t *variables = of_case ? value_copy_map(of_case) : environment_all();
    for (const char *const *change = command->env; change && *change; change++) {
        const char *equals = strchr(*change, '=');
        AUTO_FREE char *name = text_slice(*change, strcspn(*change, "="));
        value_set_text(changes, name, equals ? equals + 1 : NULL);
    }
    environment_apply(variables, changes);
    return variables;
}

static json_t *words_for(const bfw_command *command, const char *directory)
{
    json_t *words = json_array();
    if (!(command->flags & (BFW_UNMEASURED | BFW_OWN_ENVIRONMENT)))
        json_array_extend(words, value_get(current_hook.params, "wrap"));
    size_t prefix = json_array_size(words);
    AUTO_JSON json_t *own = value_words(command->argv);
    json_array_extend(words, own);
    const char *program = value_text_at(own, 0);
    if (prefix && directory && program && strchr(program, '/') && path_exists(program)) {
        /* The prefix would look for it in `directory`. */
        AUTO_FREE char *absolute = path_absolute(program);
        json_array_set_new(words, prefix, value_text(absolute));
    }
    return words;
}

static double time_limit(const bfw_command *command)
{
    if (command->flags & BFW_UNMEASURED || current_hook.timeout_s <= 0)
        return command->timeout_s;
    double left = fmax(current_hook.timeout_s - current_hook.measured_s, 1e-3);
    return command->timeout_s > 0 ? fmin(command->timeout_s, left) : left;
}

static bool is_measured(const launch *started)
{
    return !(started->command.flags & BFW_UNMEASURED);
}

static bool is_the_engine(const launch *started)
{
    return is_measured(started) &&
           (current_hook.kind == HOOK_RUN || current_hook.kind == HOOK_TURNS);
}

launch *launch_start(const bfw_host *host, const bfw_command *given, bool limited)
{
    bfw_command command;
    hook_copy_sized(&command, given, sizeof command);
    if (!command.argv || current_hook.in_exec) {
        hook_fault(
            "exec() needs a command with its size and argv, and cannot be called from on_line");
        return NULL;
    }
    const char *directory = command.cwd;
    if (!directory && !(command.flags & BFW_OWN_ENVIRONMENT))
        directory = value_get_text(current_hook.params, "cwd");
    launch *started = NEW(launch, 1);
    *started = (launch){host,
                        command,
                        words_for(&command, directory),
                        variables_for(&command),
                        value_words(command.cleanup),
                        .directory = text_copy(directory),
                        .began_s = clock_steady(),
                        .in_container = command.container_id_file != NULL};
    started->argv = value_to_words(started->words);
    started->cleanup_argv = value_to_words(started->cleanup);
    started->running = process_start(&(process_request){
        .argv = started->argv,
        .variables = started->variables,
        .directory = started->directory,
        .cleanup = command.cleanup ? started->cleanup_argv : NULL,
        .timeout_s = limited ? time_limit(&command) : command.timeout_s,
        .on_line = command.on_line ? relay_line : NULL,
        .user = started,
    });
    if (is_the_engine(started))
        engine_announce(process_keeper(started->running), command.container_id_file);
    return started;
}

static void send_log(const launch *started, const process_result *result)
{
    AUTO_FREE char *out = capture_condense(result->out), *err = capture_condense(result->err);
    bool in_sight = !(started->command.flags & BFW_OWN_ENVIRONMENT) && !started->in_container;
    process_log log = {
        .argv = started->words,
        .variables = in_sight && started->command.env ? started->variables : NULL,
        .directory = started->directory,
        .out = out,
        .err = err,
        .measured = is_measured(started),
        .ok = result->status == BFW_OK,
        .terminated = result->status != BFW_OK &&
                      (result->signal == SIGTERM || result->exit_code == 128 + SIGTERM),
        .left_work = result->left_work,
        .began_s = started->began_s,
        .wall_s = result->wall_s,
        .cpu_s = in_sight ? result->user_s + result->system_s : NAN,
        .max_rss_bytes = in_sight && result->max_rss_bytes ? (double)result->max_rss_bytes : NAN,
    };
    hook_send(MESSAGE_PROCESS, process_log_write(&log));
}

void launch_log_turn(launch *started)
{
    double now = clock_steady();
    AUTO_PROCESS process_result so_far = {.out = process_new_output(started->running, BFW_STDOUT),
                                          .err = process_new_output(started->running, BFW_STDERR),
                                          .wall_s = now - started->began_s,
                                          .user_s = NAN};
    send_log(started, &so_far);
    started->began_s = now;
}

static void launch_free(launch *started)
{
    json_decref(started->words);
    json_decref(started->variables);
    json_decref(started->cleanup);
    free((void *)started->argv);
    free((void *)started->cleanup_argv);
    free(started->directory);
    free(started);
}

int32_t launch_finish(launch *started, const bfw_process **out)
{
    process_result result = {.exit_code = 127};
    if (started) {
        result = process_finish(started->running);
        if (is_the_engine(started))
            engine_announce(0, NULL);
        current_hook.measured_s += is_measured(started) ? result.wall_s : 0;
        send_log(started, &result);
        launch_free(started);
    }
    bfw_process *ended = arena_keep(NEW(bfw_process, 1));
    *ended = (bfw_process){
        .size = sizeof *ended,
        .out = text_or(arena_keep(result.out), ""),
        .err = text_or(arena_keep(result.err), ""),
        .exit_code = result.exit_code,
        .signal = result.signal,
        .timed_out = result.status == BFW_TIMEOUT,
        .truncated = result.truncated,
        .wall_s = result.wall_s,
        .user_s = result.user_s,
        .system_s = result.system_s,
        .max_rss_bytes = result.max_rss_bytes,
    };
    if (out)
        *out = ended;
    return result.status == BFW_OK ? BFW_OK : hook_stop(result.status, arena_keep(result.reason));
}

static int32_t exec(const bfw_host *host, const bfw_command *command, const bfw_process **out)
{
    hook_set_waiting(true);
    launch *started = launch_start(host, command, true);
    bool usable = started != NULL;
    int32_t status = launch_finish(started, out);
    hook_set_waiting(false);
    return usable ? status : BFW_FAILED;
}

void services_add_exec(bfw_host *host)
{
    host->exec = exec;
}
