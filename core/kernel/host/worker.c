#include "host/worker.h"

#include "base/notice.h"
#include "base/waiting.h"
#include "host/packing.h"
#include "system/interrupt.h"
#include "system/keeper_link.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BATCH_BYTES = 16 << 10 };

static void send_to_parent(void *link, message_type type, const void *data, size_t length)
{
    channel *parent = link;
    channel_queue(parent, type, data, length);
    /* What a run has measured must survive a crash a moment later; an import is redone whole. */
    bool can_wait =
        type == MESSAGE_OUTPUT || (type == MESSAGE_RECORD && current_hook.kind == HOOK_READ);
    if ((!can_wait || parent->outgoing.length > BATCH_BYTES) && !channel_flush(parent))
        _exit(1);
}

static void relay_message(notice_level level, const char *text)
{
    if (level >= NOTICE_WARNING)
        hook_send(MESSAGE_WARNING, value_text(text));
}

static void relay_activity(const char *what, double done, double total, const char *unit)
{
    hook_send(MESSAGE_PROGRESS, json_pack("[oooo]", value_text(what), value_number(done),
                                          value_number(total), value_text(unit)));
}

static void serve_calls(worker *plugin, channel *link)
{
    AUTO_BUFFER buffer payload = {0};
    message_type type;
    while (channel_fill(link))
        while (channel_next(link, &type, &payload)) {
            AUTO_JSON json_t *call = packing_read(payload.data, payload.length);
            if (type == MESSAGE_CALL)
                worker_serve(plugin, call);
        }
}

__attribute__((noreturn)) static void become_worker(worker plugin, int socket, pid_t parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(1);
    interrupt_ignore();
    /* Because the keeper holds the socket too, its closing tells bfw that cleanup is over. */
    keeper_hold(socket);
    keeper_detach();
    dup2(STDERR_FILENO, STDOUT_FILENO);
    waiting_clear();
    notice_listen((notice_listener){relay_message, relay_activity});
    channel link = {.socket = socket};
    plugin.send = send_to_parent;
    plugin.user = plugin.link = &link;
    serve_calls(&plugin, &link);
    keeper_stop_all();
    fflush(stdout);
    _exit(0);
}

bool worker_start(worker_link *process, const worker *plugin, failure *why)
{
    if (!process->pulse)
        process->pulse = memory_shared(sizeof(pulse));
    *process->pulse = (pulse){.waiting = true};
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return FAIL(why, "cannot start a worker: %s", strerror(errno));
    fflush(NULL);
    pid_t parent = getpid(), child = fork();
    if (child == 0) {
        worker own = *plugin;
        own.pulse = process->pulse;
        become_worker(own, sockets[1], parent);
    }
    int error = errno;
    close(sockets[1]);
    process->link = (channel){.socket = sockets[0]};
    process->pid = child > 0 ? child : 0;
    if (child < 0)
        channel_close(&process->link);
    return child > 0 || FAIL(why, "cannot start a worker: %s", strerror(error));
}

int worker_stop(worker_link *process)
{
    int status = 0;
    if (!process->pid)
        return status;
    shutdown(process->link.socket, SHUT_WR);
    while (channel_fill(&process->link))
        continue;
    channel_close(&process->link);
    TEMP_FAILURE_RETRY(waitpid(process->pid, &status, 0));
    process->pid = 0;
    return status;
}
