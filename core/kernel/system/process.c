#include "system/process.h"

#include "base/files.h"
#include "base/notice.h"
#include "base/status.h"
#include "base/units.h"
#include "base/words.h"
#include "system/installation.h"
#include "system/interrupt.h"
#include "system/keeper_protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define MOST_OUTPUT ((uint64_t)1 << 30)
#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"
enum { TICK_MS = 100, PIPE_BYTES = 1 << 20 };

static struct {
    pid_t pid;
    int socket, pipes[2];
} keeper;
static int held[KEEPER_DESCRIPTORS - KEEPER_SOCKET - 1];
static size_t held_count;

void process_hold(int descriptor)
{
    if (held_count < LENGTH(held))
        held[held_count++] = descriptor;
}

void process_detach(void)
{
    keeper.pid = 0;
    AUTO_JSON json_t *open_descriptors = files_list("/proc/self/fd");
    EACH_ITEM (name, open_descriptors) {
        int descriptor = (int)strtol(json_string_value(name), NULL, 10);
        bool needed = descriptor <= STDERR_FILENO;
        for (size_t i = 0; i < held_count; i++)
            needed |= held[i] == descriptor;
        if (!needed)
            close(descriptor);
    }
}

void process_stop_keeper(void)
{
    if (!keeper.pid)
        return;
    close(keeper.socket);
    close(keeper.pipes[0]);
    close(keeper.pipes[1]);
    TEMP_FAILURE_RETRY(waitpid(keeper.pid, NULL, 0));
    keeper.pid = 0;
}

/* Starts the keeper with `given[i]` as its descriptor i + 1. Returns an errno. */
static int spawn_keeper(const char *program, const int *given, size_t count)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int copies[KEEPER_DESCRIPTORS];
    for (size_t i = 0; i < count; i++) {
        copies[i] = fcntl(given[i], F_DUPFD_CLOEXEC, KEEPER_DESCRIPTORS);
        posix_spawn_file_actions_adddup2(&actions, copies[i], (int)i + 1);
    }
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDWR, 0);

    posix_spawnattr_t attributes;
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);

    char *argv[] = {(char *)path_name(program), NULL};
    int error = posix_spawn(&keeper.pid, program, &actions, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    for (size_t i = 0; i < count; i++)
        close(copies[i]);
    return error;
}

static bool start_keeper(failure *why)
{
    if (keeper.pid)
        return true;
    int out[2], err[2], sockets[2];
    if (pipe2(out, O_CLOEXEC) != 0 || pipe2(err, O_CLOEXEC) != 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return FAIL(why, "cannot create a pipe: %s", strerror(errno));
    int given[KEEPER_DESCRIPTORS] = {out[1], err[1], sockets[1]};
    memcpy(given + KEEPER_SOCKET, held, held_count * sizeof *held);
    AUTO_FREE char *program = installation_path("lib/bfw/run-keeper");
    int error = spawn_keeper(program, given, KEEPER_SOCKET + held_count);
    int ours[] = {out[0], err[0], sockets[0]};
    for (size_t i = 0; i < LENGTH(ours); i++) {
        close(given[i]);
        if (error)
            close(ours[i]);
    }
    if (error) {
        keeper.pid = 0;
        return FAIL(why, "cannot start %s: %s", program, strerror(error));
    }
    keeper.socket = sockets[0];
    for (size_t i = 0; i < LENGTH(keeper.pipes); i++) {
        keeper.pipes[i] = ours[i];
        fcntl(ours[i], F_SETFL, O_NONBLOCK);
        fcntl(ours[i], F_SETPIPE_SZ, PIPE_BYTES); /* so that a talkative engine never waits */
    }
    return true;
}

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

static bool send_request(const process_request *request, failure *why)
{
    const char *name = request->argv ? request->argv[0] : NULL;
    if (!name)
        return FAIL(why, "the command is empty");
    const char *search_path =
        request->variables ? value_get_text(request->variables, "PATH") : getenv("PATH");
    AUTO_FREE char *program = process_find(name, search_path, request->directory);
    if (!program)
        return FAIL(why, "cannot run %s: %s", name,
                    strchr(name, '/') ? "no such file" : "it is not on the PATH");
    if (request->directory && !path_is_directory(request->directory))
        return FAIL(why, "cannot run %s in %s: no such directory", name, request->directory);

    keeper_request header = {.timeout_s = request->timeout_s};
    AUTO_BUFFER buffer message = {0};
    buffer_add(&message, &header, sizeof header);
    add_words(&message, (const char *[]){program, text_or(request->directory, ""), NULL});
    header.argument_count = add_words(&message, request->argv);
    header.variable_count = add_variables(&message, request->variables);
    header.cleanup_count = add_words(&message, request->cleanup);
    header.bytes = (uint32_t)(message.length - sizeof header);
    memcpy(message.data, &header, sizeof header);
    /* An idle keeper may have been killed since the last command. */
    for (int attempt = 0; attempt < 2 && start_keeper(why); attempt++) {
        if (files_write_all(keeper.socket, message.data, message.length))
            return true;
        failure_set(why, "cannot reach the keeper process: %s", strerror(errno));
        process_stop_keeper();
    }
    return false;
}

static bool read_output(capture *output, int pipe)
{
    char chunk[1 << 16];
    ssize_t length = read(pipe, chunk, sizeof chunk);
    if (length > 0)
        capture_add(output, chunk, length);
    return length > 0;
}

static bool flooded(const capture *outputs)
{
    return outputs[0].total_bytes + outputs[1].total_bytes > MOST_OUTPUT;
}

/* Reads output until the keeper reports. False if the keeper died first. */
static bool collect(capture *outputs, keeper_report *report)
{
    struct pollfd watched[] = {{.fd = keeper.pipes[0], .events = POLLIN},
                               {.fd = keeper.pipes[1], .events = POLLIN},
                               {.fd = keeper.socket, .events = POLLIN}};
    bool stopping = false;
    while (!watched[2].revents) {
        if (!stopping && (interrupt_signal() || flooded(outputs)))
            stopping = shutdown(keeper.socket, SHUT_WR) == 0;
        if (poll(watched, LENGTH(watched), TICK_MS) < 0)
            continue;
        for (size_t i = 0; i < 2; i++)
            if (watched[i].revents)
                read_output(&outputs[i], watched[i].fd);
        notice_tick();
    }
    bool reported = files_read_all(keeper.socket, report, sizeof *report);
    for (size_t i = 0; i < 2 && reported; i++)
        while (read_output(&outputs[i], keeper.pipes[i]) && !flooded(outputs))
            continue;
    if (stopping || !reported)
        process_stop_keeper();
    return reported;
}

static char *describe_exit(const process_result *result, const char *name)
{
    AUTO_FREE char *said = capture_last_line(*result->err ? result->err : result->out);
    AUTO_FREE char *ending = result->signal ? text_format("was killed by signal %d (%s)",
                                                          result->signal, strsignal(result->signal))
                                            : text_format("exited with code %d", result->exit_code);
    return text_format("%s %s%s%s", name, ending, *said ? ": " : "", said);
}

static void judge(process_result *result, const process_request *request,
                  const keeper_report *report, bool too_much)
{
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
    } else if (too_much) {
        result->reason = text_format("%s was stopped after printing more than the limit of %s",
                                     name, units_show_size((double)MOST_OUTPUT).text);
    } else if (result->exit_code) {
        result->reason = describe_exit(result, name);
    } else if (report->cleanup_failed) {
        result->reason = text_format("the cleanup after %s did not finish", name);
    } else {
        result->status = BFW_OK;
    }
}

process_result process_run(const process_request *request)
{
    failure why;
    if (!send_request(request, &why))
        return (process_result){.status = BFW_FAILED,
                                .reason = text_copy(why.text),
                                .out = text_copy(""),
                                .err = text_copy(""),
                                .exit_code = 127};
    capture outputs[] = {{BFW_STDOUT, request->on_line, request->user},
                         {BFW_STDERR, request->on_line, request->user}};
    keeper_report report = {.wait_status = SIGKILL};
    bool reported = collect(outputs, &report);
    bool exited = WIFEXITED(report.wait_status);
    process_result result = {
        .exit_code = report.start_error ? 127
                     : exited           ? WEXITSTATUS(report.wait_status)
                                        : -1,
        .signal = exited ? 0 : WTERMSIG(report.wait_status),
        .wall_s = report.wall_s,
        .user_s = report.user_s,
        .system_s = report.system_s,
        .max_rss_bytes = report.max_rss_bytes,
    };
    bool whole = exited && result.exit_code < 128 && !report.timed_out;
    result.out = capture_finish(&outputs[0], whole, &result.truncated);
    result.err = capture_finish(&outputs[1], whole, &result.truncated);
    judge(&result, request, reported ? &report : NULL, flooded(outputs));
    if (!reported && request->cleanup) {
        process_result cleanup = process_run(&(process_request){.argv = request->cleanup});
        process_result_free(&cleanup);
    }
    return result;
}

void process_result_free(process_result *result)
{
    free(result->reason);
    free(result->out);
    free(result->err);
}

char *process_output(const char *const *argv, double timeout_s, failure *why)
{
    AUTO_PROCESS process_result result =
        process_run(&(process_request){.argv = argv, .timeout_s = timeout_s});
    if (result.status != BFW_OK) {
        failure_set(why, "%s", result.reason);
        return NULL;
    }
    size_t length = strlen(result.out);
    while (length && result.out[length - 1] == '\n')
        length--;
    return text_slice(result.out, length);
}
