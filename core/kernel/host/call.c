#include "host/call.h"

#include "base/notice.h"
#include "base/waiting.h"
#include "host/common_params.h"
#include "host/loaded.h"
#include "host/packing.h"
#include "host/watchdog.h"
#include "system/cache.h"
#include "system/interrupt.h"

#include <poll.h>
#include <signal.h>

enum { MOST_WARNINGS = 100, MOST_PROCESSES = 100 };

/* One call, while its messages arrive. */
struct exchange {
    plugin *loaded;
    hook_call call;
    worker_link *process, own_process;
    hook_reply reply; /* the one that is being gathered */
    size_t warning_count;
    bool replied, over, abandoned, showed_progress;
};

static bool in_process;

void plugin_run_in_process(void)
{
    in_process = true;
}

bool plugin_runs_in_process(void)
{
    return in_process;
}

static void accept_record(exchange *open, record one)
{
    EACH_FIGURE (own, &one)
        figure_inherit(own, plugin_metric(open->loaded, open->call.metrics, own->metric));
    open->reply.record_count++;
    if (!open->call.on_record) {
        APPEND(open->reply.records.items, open->reply.records.count, one);
        return;
    }
    open->abandoned = open->abandoned || !open->call.on_record(open->call.user, &one);
    record_free(&one);
}

static void accept_process(hook_reply *reply, process_log log)
{
    if (reply->processes.count >= MOST_PROCESSES) {
        text_assign(&log.out, NULL);
        text_assign(&log.err, NULL);
    }
    APPEND(reply->processes.items, reply->processes.count, log);
}

static void accept_answer(exchange *open, const json_t *message, bool partial)
{
    hook_reply *reply = &open->reply;
    int64_t status = value_get_integer(message, "status");
    bool meant = status >= BFW_OK && status <= BFW_PENDING &&
                 (status != BFW_CANCELLED || interrupt_signal()) &&
                 (status != BFW_PENDING || open->call.hook == HOOK_DESCRIBE);
    reply->status = meant ? (int)status : BFW_FAILED;
    reply->answer = hook_answer_read(value_get(message, "answer"));
    reply->partial = partial;
    open->replied = true;
    open->over = !partial;
    if (reply->status == BFW_OK) {
        text_assign(&reply->answer.refused, NULL);
        return;
    }
    reply->reason = text_copy(value_get_text(message, "reason"));
    if (!reply->reason && reply->status != BFW_PENDING)
        reply->reason =
            text_format("the %s hook of %s returned status %lld without a reason",
                        hook_name(open->call.hook), open->loaded->path, (long long)status);
}

static void accept_message(void *user, message_type type, const void *data, size_t length)
{
    exchange *open = user;
    hook_reply *reply = &open->reply;
    if (type == MESSAGE_OUTPUT) {
        buffer_add(&reply->output, data, length);
        return;
    }
    AUTO_JSON json_t *value = packing_read(data, length);
    if (type == MESSAGE_RECORD) {
        accept_record(open, hook_record_read(value));
    } else if (type == MESSAGE_WARNING) {
        if (!value_has_text(reply->warnings, json_string_value(value)) &&
            open->warning_count++ < MOST_WARNINGS)
            value_push(reply->warnings, value_share(value));
    } else if (type == MESSAGE_PROCESS) {
        accept_process(reply, process_log_read(value));
    } else if (type == MESSAGE_PROGRESS) {
        open->showed_progress = true;
        notice_activity(value_text_at(value, 0), json_number_value(json_array_get(value, 1)),
                        json_number_value(json_array_get(value, 2)), value_text_at(value, 3));
    } else if (type == MESSAGE_MEMO) {
        json_object_update(open->loaded->worker.memo, value);
    } else if (type == MESSAGE_PART || type == MESSAGE_DONE) {
        accept_answer(open, value, type == MESSAGE_PART);
    }
}

static void fail(exchange *open, int status, char *reason)
{
    open->reply.status = status;
    open->reply.reason = reason;
    open->replied = open->over = true;
}

static void bury_worker(exchange *open, const watchdog *dog, int killed_as)
{
    if (killed_as)
        kill(open->process->pid, SIGKILL);
    AUTO_FREE char *how = watchdog_explain(dog, killed_as, worker_stop(open->process));
    open->reply.died = true;
    fail(open, killed_as ? killed_as : BFW_FAILED,
         open->call.hook == HOOK_LOAD
             ? text_format("while loading it %s", how)
             : text_format("the plugin %s, in its %s hook, %s", open->loaded->path,
                           hook_name(open->call.hook), how));
}

static void await_reply(exchange *open, double patience_s)
{
    channel *link = &open->process->link;
    watchdog dog = {open->call.timeout_s, patience_s};
    AUTO_BUFFER buffer payload = {0};
    while (!open->replied) {
        message_type type;
        if (channel_next(link, &type, &payload)) {
            accept_message(open, type, payload.data, payload.length);
            continue;
        }
        waiting_tick();
        int killed_as =
            open->abandoned ? BFW_CANCELLED : watchdog_check(&dog, open->process->pulse);
        struct pollfd watched = {.fd = link->socket, .events = POLLIN};
        if (killed_as ||
            (poll(&watched, 1, (int)(1e3 * WATCHDOG_TICK_S)) > 0 && !channel_fill(link)))
            bury_worker(open, &dog, killed_as);
    }
}

static bool send_value(exchange *open, message_type type, const json_t *value)
{
    AUTO_BUFFER buffer packed = {0};
    packing_add(&packed, value);
    channel_queue(&open->process->link, type, packed.data, packed.length);
    return channel_flush(&open->process->link);
}

static void send_call(exchange *open)
{
    const hook_call *call = &open->call;
    worker *own = &open->loaded->worker;
    json_t *context = value_copy_map(call->context);
    value_set_text(context, "cache", cache_directory());
    value_set_text(context, "version", BFW_VERSION);
    AUTO_JSON json_t *message = json_pack(
        "{s:i, s:o, s:o, s:o, s:f}", "hook", call->hook, "params", value_copy_map(call->params),
        "context", context, "argument", value_share(own->inherited ? NULL : call->argument),
        "timeout_s", call->timeout_s);
    open->reply.warnings = json_array();
    if (in_process) {
        static pulse unwatched;
        own->pulse = &unwatched;
        own->send = accept_message;
        own->user = open;
        worker_serve(own, message);
        return;
    }
    failure why;
    /* An idle worker may have been killed since the last call. */
    for (int attempt = 0; attempt < 2; attempt++) {
        if (!open->process->pid && !worker_start(open->process, own, &why))
            break;
        if (send_value(open, MESSAGE_CALL, message))
            return;
        worker_stop(open->process);
        failure_set(&why, "the worker of %s was killed", open->loaded->path);
    }
    fail(open, BFW_FAILED, text_copy(why.text));
}

hook_reply exchange_next(exchange *open, double patience_s)
{
    await_reply(open, patience_s);
    hook_reply reply = open->reply;
    if (open->warning_count > MOST_WARNINGS)
        value_push(reply.warnings,
                   value_format("and %zu more warnings", open->warning_count - MOST_WARNINGS));
    if (open->showed_progress)
        notice_activity(NULL, 0, 0, NULL);
    open->reply = (hook_reply){.warnings = open->over ? NULL : json_array()};
    open->warning_count = 0;
    open->replied = open->over;
    return reply;
}

hook_reply plugin_call(plugin *loaded, const hook_call *call)
{
    if (loaded->description && !plugin_has(loaded, call->hook))
        return (hook_reply){0};
    /* Results can be huge, so a reporter's worker is forked around them and not sent them. */
    bool inherits = call->hook == HOOK_REPORT;
    if (inherits)
        plugin_rest(loaded);
    loaded->worker.inherited = inherits ? call->argument : NULL;
    exchange whole = {loaded, *call, &loaded->process};
    send_call(&whole);
    hook_reply reply = exchange_next(&whole, 0);
    loaded->worker.inherited = NULL;
    if (inherits)
        plugin_rest(loaded);
    return reply;
}

void hook_reply_free(hook_reply *reply)
{
    free(reply->reason);
    hook_answer_free(&reply->answer);
    record_list_free(&reply->records);
    json_decref(reply->warnings);
    process_logs_free(&reply->processes);
    buffer_free(&reply->output);
}

exchange *exchange_open(plugin *loaded, const hook_call *call)
{
    exchange *open = NEW(exchange, 1);
    *open = (exchange){loaded, *call, &open->own_process};
    send_call(open);
    return open;
}

void exchange_tell(exchange *open, json_t *message)
{
    /* If the worker has died, the next reply says so. */
    if (!open->over)
        send_value(open, MESSAGE_TOLD, message);
    json_decref(message);
}

void exchange_set_measuring(exchange *open, bool measuring)
{
    open->process->pulse->measuring = measuring;
}

void exchange_close(exchange **open)
{
    exchange *closing = *open;
    if (!closing)
        return;
    closing->process->pulse->dismissed = true;
    exchange_tell(closing, json_object());
    do {
        hook_reply unwanted = exchange_next(closing, 0);
        hook_reply_free(&unwanted);
    } while (!closing->over);
    worker_stop(closing->process);
    free(closing);
    *open = NULL;
}

plugin *plugin_open(const char *path, failure *why)
{
    plugin *loaded = NEW(plugin, 1);
    loaded->path = text_copy(path);
    loaded->worker = (worker){.path = loaded->path, .memo = json_object()};
    AUTO_REPLY hook_reply reply = plugin_call(loaded, &(hook_call){.hook = HOOK_LOAD});
    if (reply.status != BFW_OK) {
        failure_set(why, "%s is not a usable plugin: %s", path, reply.reason);
        plugin_free(loaded);
        return NULL;
    }
    loaded->description = value_share(reply.answer.reply);
    loaded->schema = value_copy_map(value_get(loaded->description, "params"));
    if (plugin_has(loaded, HOOK_RUN))
        json_object_update(loaded->schema, (json_t *)common_params());
    return loaded;
}
