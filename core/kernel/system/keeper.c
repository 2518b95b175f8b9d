/*
 * The keeper runs commands for its owner, one at a time, and leaves no process of them behind,
 * even if the owner is killed. It is a program of its own so that the commands' peak memory does
 * not include bfw's, and so that `pkill bfw` spares it.
 */
#include "keeper_protocol.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { GRACE_S = 2, CLEANUP_LIMIT_S = 120, LONGEST_POLL_MS = 60000 };

typedef struct command {
    const char *program, *directory;
    char **arguments, **variables;
    bool quiet;
} command;

typedef enum ending { EXITED, DEADLINE_PASSED, OWNER_LEFT } ending;

static int child_signals;
static volatile int start_error;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

__attribute__((noreturn)) static void become(const command *run)
{
    sigset_t none;
    sigemptyset(&none);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Standard input is /dev/null, open for writing too. */
    if (run->quiet &&
        (dup2(STDIN_FILENO, STDOUT_FILENO) < 0 || dup2(STDIN_FILENO, STDERR_FILENO) < 0))
        _exit(127);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (!*run->directory || chdir(run->directory) == 0)
        execvpe(run->program, run->arguments, run->variables);
    start_error = errno;
    _exit(127);
}

static pid_t start(const command *run)
{
    start_error = 0;
    pid_t child = vfork(); // NOLINT: fork() would copy page tables inside the measured time
    if (child == 0)
        become(run); // NOLINT(clang-analyzer-unix.Vfork)
    if (child < 0)
        start_error = errno;
    return child;
}

/* Waits without reaping `child`, so that its process group stays safe to signal. */
static ending await(pid_t child, double deadline, bool watch_owner)
{
    for (;;) {
        struct pollfd watched[] = {{.fd = child_signals, .events = POLLIN},
                                   {.fd = watch_owner ? KEEPER_SOCKET : -1, .events = POLLIN}};
        siginfo_t exited = {0};
        while (waitid(P_ALL, 0, &exited, WEXITED | WNOHANG | WNOWAIT) == 0 && exited.si_pid) {
            if (exited.si_pid == child)
                return EXITED;
            waitpid(exited.si_pid, NULL, 0);
            exited.si_pid = 0;
        }
        double left_ms = deadline ? (deadline - now()) * 1e3 : LONGEST_POLL_MS;
        if (left_ms <= 0)
            return DEADLINE_PASSED;
        poll(watched, 2, left_ms < LONGEST_POLL_MS ? (int)left_ms + 1 : LONGEST_POLL_MS);
        struct signalfd_siginfo pending;
        if (watched[1].revents ||
            (watched[0].revents && read(child_signals, &pending, sizeof pending) < 0))
            return OWNER_LEFT;
    }
}

static pid_t parent_of(const char *process)
{
    char text[512];
    snprintf(text, sizeof text, "/proc/%s/stat", process);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    text[length > 0 ? length : 0] = '\0';
    const char *name_end = strrchr(text, ')');
    return name_end && strlen(name_end) > 4 ? (pid_t)strtol(name_end + 4, NULL, 10) : 0;
}

static bool kill_children(void)
{
    DIR *processes = opendir("/proc");
    bool signalled = false;
    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
        if (process > 0 && parent_of(entry->d_name) == getpid())
            signalled |= kill(process, SIGKILL) == 0;
    }
    if (processes)
        closedir(processes);
    return signalled;
}

/* Orphans become the keeper's children, a generation at a time. True if any had to be killed. */
static bool end_descendants(void)
{
    bool killed = false;
    int status = 0;
    for (pid_t reaped; (reaped = waitpid(-1, &status, WNOHANG)) >= 0;) {
        if (!reaped && !kill_children())
            break; /* what is left belongs to another user, as after sudo */
        if (!reaped)
            waitpid(-1, &status, 0);
        killed |= WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
    }
    return killed;
}

static keeper_report supervise(const command *run, double timeout_s, bool watch_owner)
{
    keeper_report report = {0};
    double started = now();
    pid_t child = start(run);
    report.start_error = start_error;
    if (child < 0)
        return report;
    ending end = await(child, timeout_s > 0 ? started + timeout_s : 0, watch_owner);
    report.wall_s = now() - started;
    report.timed_out = end == DEADLINE_PASSED;
    if (end != EXITED) {
        kill(-child, SIGTERM);
        await(child, now() + GRACE_S, false);
        kill(child, SIGKILL);
    }
    kill(-child, SIGKILL);
    struct rusage usage = {0};
    wait4(child, &report.wait_status, 0, &usage);
    report.user_s = seconds(usage.ru_utime);
    report.system_s = seconds(usage.ru_stime);
    report.max_rss_bytes = (int64_t)usage.ru_maxrss * 1024;
    report.left_work = end_descendants() && end == EXITED;
    return report;
}

/* Points `words` at the next `count` strings; returns the slot after their NULL. */
static char **take_words(char **words, char **strings, uint32_t count)
{
    for (; count; count--) {
        *words++ = *strings;
        *strings += strlen(*strings) + 1;
    }
    *words = NULL;
    return words + 1;
}

static bool serve(const keeper_request *request, char *strings, char **words)
{
    command run = {.arguments = take_words(words, &strings, 2)};
    run.program = words[0];
    run.directory = words[1];
    run.variables = take_words(run.arguments, &strings, request->argument_count);
    char **cleanup = take_words(run.variables, &strings, request->variable_count);
    take_words(cleanup, &strings, request->cleanup_count);

    /* The last command may have made the shared pipes non-blocking. */
    fcntl(STDOUT_FILENO, F_SETFL, 0);
    fcntl(STDERR_FILENO, F_SETFL, 0);
    keeper_report report = supervise(&run, request->timeout_s, true);
    if (cleanup[0]) {
        command tidy = {cleanup[0], "", cleanup, environ, true};
        report.cleanup_failed = supervise(&tidy, CLEANUP_LIMIT_S, false).timed_out;
    }
    return send(KEEPER_SOCKET, &report, sizeof report, MSG_NOSIGNAL) == sizeof report;
}

static bool receive(void *data, size_t length)
{
    return recv(KEEPER_SOCKET, data, length, MSG_WAITALL) == (ssize_t)length;
}

int main(void)
{
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_SETMASK, &signals, NULL);
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    closefrom(KEEPER_DESCRIPTORS);
    for (int held = KEEPER_SOCKET; held < KEEPER_DESCRIPTORS; held++)
        fcntl(held, F_SETFD, FD_CLOEXEC);
    child_signals = signalfd(-1, &signals, SFD_CLOEXEC);
    if (child_signals < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) != 0)
        return 1;

    keeper_request request;
    for (bool serving = true; serving && receive(&request, sizeof request);) {
        size_t slots = request.argument_count + request.variable_count + request.cleanup_count + 6;
        char *strings = malloc(request.bytes);
        char **words = calloc(slots, sizeof *words);
        serving =
            strings && words && receive(strings, request.bytes) && serve(&request, strings, words);
        free(strings);
        free(words);
    }
    return 0;
}
