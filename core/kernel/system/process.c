#include "system/process.h"

#include "base/files.h"
#include "base/status.h"
#include "base/units.h"
#include "base/waiting.h"
#include "system/complaint.h"
#include "system/interrupt.h"
#include "system/keeper_link.h"
#include "system/keeper_protocol.h"

#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define MOST_OUTPUT ((uint64_t)1 << 30)
#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"
#define TICK_S 0.1

struct process {
    process_request request;
    keeper_link *keeper; /* NULL if it could not start */
    failure why_not;
    capture outputs[2];
    bool stopping, ended;
};

char *process_find(const char *name, const char *search_path, const char *directory)
{
    if (strchr(name, '/')) {
        AUTO_FREE char *path =
            path_exists(name) || !directory ? text_copy(name) : path_join(directory, name);
        return path_exists(path) ? path_absolute(path) : NULL;
    }
    for (const char *at = text_or(search_path, DEFAULT_PATH); *at; at += *at == ':') {
        int length = (int)strcspn(at, ":");
        AUTO_FREE char *path = text_format("%.*s/%s", length, at, name);
        if (length && access(path, X_OK) == 0 && path_is_file(path))
            return path_absolute(path);
        at += length;
    }
    return NULL;
}

static uint32_t add_words(buffer *message, const char *const *words)
{
    uint32_t count = 0;
    for (; words && words[count]; count++)
        buffer_add(message, words[count], strlen(words[count]) + 1);
    return count;
}

static uint32_t add_variables(buffer *message, const json_t *variables)
{
    if (!variables)
        return add_words(message, (const char *const *)environ);
    EACH_MEMBER (name, value, variables) {
        buffer_text(message, name);
        buffer_text(message, "=");
        buffer_text(message, json_string_value(value));
        buffer_add(message, "", 1);
    }
    return (uint32_t)json_object_size(variables);
}

static keeper_link *send_request(const process_request *request, failure *why)
{
    const char *name = request->argv ? request->argv[0] : NULL;
    const char *search_path =
        request->variables ? value_get_text(request->variables, "PATH") : getenv("PATH");
    AUTO_FREE char *program = name ? process_find(name, search_path, request->directory) : NULL;
    bool placed = !request->directory || path_is_directory(request->directory);
    if (!name)
        failure_set(why, "the command is empty");
    else if (!program)
        failure_set(why, "cannot run %s: %s", name,
                    strchr(name, '/') ? "no such file" : "it is not on the PATH");
    else if (!placed)
        failure_set(why, "cannot run %s in %s: no such directory", name, request->directory);
    if (!program || !placed)
        return NULL;

    keeper_request header = {.timeout_s = request->timeout_s};
    AUTO_BUFFER buffer message = {0};
    buffer_add(&message, &header, sizeof header);
    add_words(&message, (const char *[]){program, text_or(request->directory, ""), NULL});
    header.argument_count = add_words(&message, request->argv);
    header.variable_count = add_variables(&message, request->variables);
    header.cleanup_count = add_words(&message, request->cleanup);
    header.bytes = (uint32_t)(message.length - sizeof header);
    memcpy(message.data, &header, sizeof header);
    return keeper_send(&message, why);
}

process *process_start(const process_request *request)
{
    process *started = NEW(process, 1);
    started->request = *request;
    started->outputs[0] = (capture){BFW_STDOUT, request->on_line, request->user};
    started->outputs[1] = (capture){BFW_STDERR, request->on_line, request->user};
    started->keeper = send_request(request, &started->why_not);
    started->ended = !started->keeper;
    return started;
}

pid_t process_keeper(const process *running)
{
    return running->keeper ? running->keeper->pid : 0;
}

char *process_new_output(process *running, int stream)
{
    return capture_since(&running->outputs[stream == BFW_STDERR]);
}

static bool read_output(process *running, size_t index)
{
    char chunk[1 << 16];
    ssize_t length = read(running->keeper->pipes[index], chunk, sizeof chunk);
    if (length > 0)
        capture_add(&running->outputs[index], chunk, length);
    return length > 0;
}

static bool flooded(const process *running)
{
    return running->outputs[0].total_bytes + running->outputs[1].total_bytes > MOST_OUTPUT;
}

void process_stop(process *running)
{
    if (!running->stopping && !running->ended)
        running->stopping = shutdown(running->keeper->socket, SHUT_WR) == 0;
}

bool process_poll(process *running, double wait_s)
{
    if (running->ended)
        return false;
    if (interrupt_signal() || flooded(running))
        process_stop(running);
    struct pollfd watched[] = {{.fd = running->keeper->pipes[0], .events = POLLIN},
                               {.fd = running->keeper->pipes[1], .events = POLLIN},
                               {.fd = running->keeper->socket, .events = POLLIN}};
    poll(watched, LENGTH(watched), (int)(1e3 * wait_s));
    for (size_t i = 0; i < LENGTH(running->outputs); i++)
        if (watched[i].revents)
            read_output(running, i);
    waiting_tick();
    running->ended = watched[2].revents != 0;
    return !running->ended;
}

/* Reads output until the keeper reports. False if the keeper died first. */
static bool collect(process *running, keeper_report *report)
{
    while (process_poll(running, TICK_S))
        continue;
    bool reported = files_read_all(running->keeper->socket, report, sizeof *report);
    for (size_t i = 0; i < LENGTH(running->outputs) && reported; i++)
        while (read_output(running, i) && !flooded(running))
            continue;
    running->keeper->busy = false;
    if (running->stopping || !reported)
        keeper_stop(running->keeper);
    return reported;
}

static char *describe_exit(const process_result *result, const char *name)
{
    AUTO_FREE char *said = complaint_find(result->out, result->err);
    AUTO_FREE char *ending = result->signal ? text_format("was killed by signal %d (%s)",
                                                          result->signal, strsignal(result->signal))
                                            : text_format("exited with code %d", result->exit_code);
    return text_format("%s %s%s%s", name, ending, *said ? ": " : "", said);
}

static void settle_status(process_result *result, const process *ended, const keeper_report *report)
{
    const process_request *request = &ended->request;
    const char *name = path_name(request->argv[0]);
    result->status = BFW_FAILED;
    if (interrupt_signal()) {
        result->status = BFW_CANCELLED;
        result->reason = text_copy("interrupted");
    } else if (!report) {
        result->reason = text_format("the keeper process of %s was killed", name);
    } else if (report->start_error) {
        result->reason =
            text_format("cannot run %s: %s", request->argv[0], strerror(report->start_error));
    } else if (report->timed_out) {
        result->status = BFW_TIMEOUT;
        result->reason = text_format("%s was stopped at the limit of %s", name,
                                     units_show_duration(request->timeout_s).text);
    } else if (flooded(ended)) {
        result->reason = text_format("%s was stopped after printing more than the limit of %s",
                                     name, units_show_size((double)MOST_OUTPUT).text);
    } else if (result->exit_code && !ended->stopping) {
        result->reason = describe_exit(result, name);
    } else if (report->cleanup_failed) {
        result->reason = text_format("the cleanup after %s did not finish", name);
    } else {
        result->status = BFW_OK;
    }
}

process_result process_finish(process *running)
{
    AUTO_FREE process *ended = running;
    if (!ended->keeper)
        return (process_result){.status = BFW_FAILED,
                                .reason = text_copy(ended->why_not.text),
                                .out = text_copy(""),
                                .err = text_copy(""),
                                .exit_code = 127};
    keeper_report report = {.wait_status = SIGKILL};
    bool reported = collect(ended, &report);
    bool exited = WIFEXITED(report.wait_status);
    process_result result = {
        .exit_code = report.start_error ? 127
                     : exited           ? WEXITSTATUS(report.wait_status)
                                        : -1,
        .signal = exited ? 0 : WTERMSIG(report.wait_status),
        .left_work = report.left_work,
        .wall_s = report.wall_s,
        .user_s = report.user_s,
        .system_s = report.system_s,
        .max_rss_bytes = report.max_rss_bytes,
    };
    bool whole = exited && result.exit_code < 128 && !report.timed_out;
    result.out = capture_finish(&ended->outputs[0], whole, &result.truncated);
    result.err = capture_finish(&ended->outputs[1], whole, &result.truncated);
    settle_status(&result, ended, reported ? &report : NULL);
    if (!reported && ended->request.cleanup) {
        process_result cleanup = process_run(&(process_request){.argv = ended->request.cleanup});
        process_result_free(&cleanup);
    }
    return result;
}

process_result process_run(const process_request *request)
{
    return process_finish(process_start(request));
}

void process_result_free(process_result *result)
{
    free(result->reason);
    free(result->out);
    free(result->err);
}

char *process_answer(const process_result *result, failure *why)
{
    if (result->status != BFW_OK) {
        failure_set(why, "%s", result->reason);
        return NULL;
    }
    size_t length = strlen(result->out);
    while (length && result->out[length - 1] == '\n')
        length--;
    return text_slice(result->out, length);
}

char *process_output(const char *const *argv, double timeout_s, failure *why)
{
    AUTO_PROCESS process_result result =
        process_run(&(process_request){.argv = argv, .timeout_s = timeout_s});
    return process_answer(&result, why);
}
