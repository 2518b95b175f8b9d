/* The host table's exec(): applies the case's environment, directory, prefix and time limit. */
#include "base/files.h"
#include "host/services.h"
#include "system/environment.h"
#include "system/process.h"

#include <math.h>
#include <signal.h>

typedef struct line_relay {
    const bfw_host *host;
    const bfw_command *command;
} line_relay;

static void relay_line(void *user, int stream, const char *line)
{
    const line_relay *relay = user;
    hook_set_waiting(false);
    relay->command->on_line(relay->host, relay->command->user, stream, line);
    hook_set_waiting(true);
}

/* NULL stands for bfw's own. */
static json_t *variables_for(const bfw_command *command)
{
    const json_t *of_case =
        command->flags & BFW_OWN_ENVIRONMENT ? NULL : value_get(current_hook.context, "env");
    if (!command->env)
        return json_incref((json_t *)of_case);
    AUTO_JSON json_t *changes = json_object();
    json_t *variables = of_case ? value_copy_map(of_case) : environment_all();
    for (const char *const *change = command->env; *change; change++) {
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

static void send_log(const bfw_command *command, const json_t *words,
                     const process_request *request, const process_result *result)
{
    AUTO_FREE char *out = capture_condense(result->out), *err = capture_condense(result->err);
    bool in_sight = !(command->flags & BFW_OWN_ENVIRONMENT);
    /* The environment is listed only where it is not simply the case's. */
    const json_t *variables = in_sight && command->env ? request->variables : NULL;
    hook_send(MESSAGE_PROCESS,
              json_pack("{s:O, s:o, s:o, s:b, s:b, s:b, s:f, s:o, s:o, s:o}", "argv", words, "env",
                        value_share(variables), "cwd", value_text(request->directory), "measured",
                        !(command->flags & BFW_UNMEASURED), "ok", result->status == BFW_OK,
                        "terminated",
                        result->signal == SIGTERM || result->exit_code == 128 + SIGTERM, "wall_s",
                        result->wall_s, "cpu_s",
                        value_number(in_sight ? result->user_s + result->system_s : NAN), "out",
                        value_text(out), "err", value_text(err)));
}

static process_result run_command(const bfw_host *host, const bfw_command *command)
{
    const char *directory = command->cwd;
    if (!directory && !(command->flags & BFW_OWN_ENVIRONMENT))
        directory = value_get_text(current_hook.params, "cwd");
    AUTO_JSON json_t *variables = variables_for(command), *words = words_for(command, directory);
    AUTO_FREE const char **argv = value_to_words(words);
    line_relay relay = {host, command};
    process_request request = {
        .argv = argv,
        .variables = variables,
        .directory = directory,
        .cleanup = command->cleanup,
        .timeout_s = time_limit(command),
        .on_line = command->on_line ? relay_line : NULL,
        .user = &relay,
    };
    current_hook.in_exec = true;
    hook_set_waiting(true);
    process_result result = process_run(&request);
    hook_set_waiting(false);
    current_hook.in_exec = false;
    if (!(command->flags & BFW_UNMEASURED))
        current_hook.measured_s += result.wall_s;
    send_log(command, words, &request, &result);
    return result;
}

static int32_t exec(const bfw_host *host, const bfw_command *given, const bfw_process **out)
{
    bfw_command command = {0};
    if (given)
        memcpy(&command, given, given->size < sizeof command ? given->size : sizeof command);
    bool usable = command.argv && !current_hook.in_exec;
    process_result result =
        usable ? run_command(host, &command) : (process_result){.exit_code = 127};
    bfw_process *process = arena_keep(NEW(bfw_process, 1));
    *process = (bfw_process){
        .size = sizeof *process,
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
        *out = process;
    if (!usable)
        return hook_fault(
            "exec() needs a command with its size and argv, and cannot be called from on_line");
    return result.status == BFW_OK ? BFW_OK : hook_stop(result.status, arena_keep(result.reason));
}

void services_add_exec(bfw_host *host)
{
    host->exec = exec;
}
