#include "system/keeper_link.h"

#include "base/files.h"
#include "system/installation.h"
#include "system/keeper_protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PIPE_BYTES = 1 << 20 };

static keeper_link keepers[2]; /* for a command in the background, and for one beside it */
static int held[KEEPER_DESCRIPTORS - KEEPER_SOCKET - 1];
static size_t held_count;

void keeper_hold(int descriptor)
{
    if (held_count < LENGTH(held))
        held[held_count++] = descriptor;
}

void keeper_detach(void)
{
    memset(keepers, 0, sizeof keepers);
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

void keeper_stop(keeper_link *link)
{
    if (!link->pid)
        return;
    close(link->socket);
    close(link->pipes[0]);
    close(link->pipes[1]);
    TEMP_FAILURE_RETRY(waitpid(link->pid, NULL, 0));
    *link = (keeper_link){0};
}

/* Starts the keeper with `given[i]` as its descriptor i + 1. Returns an errno. */
static int spawn_keeper(keeper_link *link, const char *program, const int *given, size_t count)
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
    int error = posix_spawn(&link->pid, program, &actions, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    for (size_t i = 0; i < count; i++)
        close(copies[i]);
    return error;
}

static bool start_keeper(keeper_link *link, failure *why)
{
    if (link->pid)
        return true;
    int out[2], err[2], sockets[2];
    if (pipe2(out, O_CLOEXEC) != 0 || pipe2(err, O_CLOEXEC) != 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return FAIL(why, "cannot create a pipe: %s", strerror(errno));
    int given[KEEPER_DESCRIPTORS] = {out[1], err[1], sockets[1]};
    memcpy(given + KEEPER_SOCKET, held, held_count * sizeof *held);
    AUTO_FREE char *program = installation_path("lib/bfw/run-keeper");
    int error = spawn_keeper(link, program, given, KEEPER_SOCKET + held_count);
    int ours[] = {out[0], err[0], sockets[0]};
    for (size_t i = 0; i < LENGTH(ours); i++) {
        close(given[i]);
        if (error)
            close(ours[i]);
    }
    if (error) {
        link->pid = 0;
        return FAIL(why, "cannot start %s: %s", program, strerror(error));
    }
    link->socket = sockets[0];
    for (size_t i = 0; i < LENGTH(link->pipes); i++) {
        link->pipes[i] = ours[i];
        fcntl(ours[i], F_SETFL, O_NONBLOCK);
        fcntl(ours[i], F_SETPIPE_SZ, PIPE_BYTES); /* so that a talkative engine never waits */
    }
    return true;
}

keeper_link *keeper_send(const buffer *request, failure *why)
{
    keeper_link *link = &keepers[keepers[0].busy];
    /* An idle keeper may have been killed since the last command. */
    for (int attempt = 0; attempt < 2 && start_keeper(link, why); attempt++) {
        link->busy = files_write_all(link->socket, request->data, request->length);
        if (link->busy)
            return link;
        failure_set(why, "cannot reach the keeper process: %s", strerror(errno));
        keeper_stop(link);
    }
    return NULL;
}

void keeper_stop_all(void)
{
    for (size_t i = 0; i < LENGTH(keepers); i++)
        keeper_stop(&keepers[i]);
}
