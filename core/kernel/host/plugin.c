#include "host/plugin.h"

#include "base/clock.h"
#include "base/notice.h"
#include "base/status.h"
#include "host/common_params.h"
#include "host/packing.h"
#include "host/worker.h"
#include "system/cache.h"
#include "system/interrupt.h"

#include <fnmatch.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>

#define DEFAULT_HANG_S 60.0
#define INTERRUPT_GRACE_S 3.0
enum { TICK_MS = 100, MOST_WARNINGS = 100, MOST_PROCESSES = 100 };

struct plugin {
    char *path;
    buffer last_subject;
    json_t *description, *schema;
    guest guest;
    worker worker;
};

/* One call, while its messages arrive. */
typedef struct exchange {
    plugin *loaded;
    const hook_call *call;
    hook_reply reply;
    size_t warning_count;
    bool done, abandoned, showed_progress;
} exchange;

static bool in_process;

void plugin_run_in_process(void)
{
    in_process = true;
}

static void accept_record(exchange *state, json_t *record)
{
    EACH_MEMBER (name, figure, value_get(record, "metrics")) {
        const json_t *declared = plugin_metric(state->loaded, state->call->metrics, name);
        for (const char *const *key = (const char *[]){"unit", "better", NULL}; *key; key++)
            if (!value_get(figure, *key) && value_get(declared, *key))
                value_set(figure, *key, value_share(value_get(declared, *key)));
    }
    state->reply.record_count++;
    if (!state->call->on_record)
        value_push(state->reply.records, value_share(record));
    else if (!state->abandoned && !state->call->on_record(state->call->user, record))
        state->abandoned = true;
}

static void accept_message(void *user, message_type type, const void *data, size_t length)
{
    exchange *state = user;
    hook_reply *reply = &state->reply;
    if (type == MESSAGE_OUTPUT) {
        buffer_add(&reply->output, data, length);
        return;
    }
    AUTO_JSON json_t *value = packing_read(data, length);
    if (type == MESSAGE_RECORD) {
        accept_record(state, value);
    } else if (type == MESSAGE_WARNING) {
        if (!value_has_text(reply->warnings, json_string_value(value)) &&
            state->warning_count++ < MOST_WARNINGS)
            value_push(reply->warnings, value_share(value));
    } else if (type == MESSAGE_PROCESS) {
        if (json_array_size(reply->processes) >= MOST_PROCESSES)
            value_set(value, "out", NULL), value_set(value, "err", NULL);
        value_push(reply->processes, value_share(value));
    } else if (type == MESSAGE_PROGRESS) {
        state->showed_progress = true;
        notice_activity(value_text_at(value, 0), json_number_value(json_array_get(value, 1)),
                        json_number_value(json_array_get(value, 2)), value_text_at(value, 3));
    } else if (type == MESSAGE_MEMO) {
        json_object_update(state->loaded->guest.memo, value);
    } else if (type == MESSAGE_DONE) {
        json_object_update(reply->answer, value);
        state->done = true;
    }
}

static double hang_limit(void)
{
    double seconds;
    const char *chosen = getenv("BFW_HOOK_TIMEOUT");
    return chosen && units_read_duration(chosen, &seconds) && seconds > 0 ? seconds
                                                                          : DEFAULT_HANG_S;
}

/* Time is added up in ticks, so that a paused bfw does not take its worker for hung. */
typedef struct watchdog {
    unsigned beats;
    double checked_at, silent_s, own_s, interrupted_s;
} watchdog;

/* The status with which the worker has to be killed, or BFW_OK. */
static int check_on_worker(watchdog *dog, const pulse *signs, double timeout_s)
{
    double now = clock_steady(), passed = fmin(now - dog->checked_at, 2e-3 * TICK_MS);
    dog->checked_at = now;
    if (signs->waiting)
        passed = 0;
    dog->silent_s = signs->beats == dog->beats ? dog->silent_s + passed : 0;
    dog->beats = signs->beats;
    dog->own_s += passed;
    dog->interrupted_s += interrupt_signal() ? passed : 0;
    if (dog->interrupted_s > INTERRUPT_GRACE_S)
        return BFW_CANCELLED;
    if (timeout_s > 0 && dog->own_s > timeout_s + 1)
        return BFW_TIMEOUT;
    return dog->silent_s > 0 && dog->silent_s > hang_limit() ? BFW_FAILED : BFW_OK;
}

static void explain_death(exchange *state, int killed_as, int wait_status)
{
    AUTO_FREE char *how =
        killed_as == BFW_TIMEOUT ? text_format("hung past the limit of %s",
                                               units_show_duration(state->call->timeout_s).text)
        : killed_as == BFW_FAILED
            ? text_format("hung for %s and was killed", units_show_duration(hang_limit()).text)
        : killed_as ? text_copy("was stopped")
        : WIFSIGNALED(wait_status)
            ? text_format("crashed with signal %d (%s)", WTERMSIG(wait_status),
                          strsignal(WTERMSIG(wait_status)))
            : text_format("crashed: it exited with code %d", WEXITSTATUS(wait_status));
    const char *hook = state->call->hook;
    state->reply.died = true;
    state->reply.status = killed_as ? killed_as : BFW_FAILED;
    state->reply.reason =
        text_equal(hook, "load")
            ? text_format("while loading it %s", how)
            : text_format("the plugin %s, in its %s hook, %s", state->loaded->path, hook, how);
}

static void await_worker(exchange *state)
{
    worker *process = &state->loaded->worker;
    watchdog dog = {.checked_at = clock_steady()};
    AUTO_BUFFER buffer payload = {0};
    int killed_as = BFW_OK;
    while (!state->done && !killed_as) {
        struct pollfd watched = {.fd = process->link.socket, .events = POLLIN};
        if (poll(&watched, 1, TICK_MS) > 0 && !channel_fill(&process->link))
            break;
        for (message_type type; channel_next(&process->link, &type, &payload);)
            accept_message(state, type, payload.data, payload.length);
        notice_tick();
        killed_as = state->abandoned
                        ? BFW_CANCELLED
                        : check_on_worker(&dog, process->pulse, state->call->timeout_s);
    }
    if (state->done)
        return;
    if (killed_as)
        kill(process->pid, SIGKILL);
    explain_death(state, killed_as, worker_stop(process));
}

static bool send_call(plugin *loaded, const json_t *subject, const json_t *call, failure *why)
{
    if (!loaded->worker.pid) {
        buffer_free(&loaded->last_subject);
        if (!worker_start(&loaded->worker, &loaded->guest, why))
            return false;
    }
    channel *link = &loaded->worker.link;
    buffer *last = &loaded->last_subject;
    AUTO_BUFFER buffer packed = {0};
    packing_add(&packed, subject);
    if (!last->data || packed.length != last->length ||
        memcmp(packed.data, last->data, last->length) != 0) {
        channel_queue(link, MESSAGE_SUBJECT, packed.data, packed.length);
        buffer_cut(last, 0);
        buffer_add(last, packed.data, packed.length);
    }
    buffer_cut(&packed, 0);
    packing_add(&packed, call);
    channel_queue(link, MESSAGE_CALL, packed.data, packed.length);
    if (channel_flush(link))
        return true;
    worker_stop(&loaded->worker);
    return FAIL(why, "the worker of %s was killed", loaded->path);
}

static void exchange_messages(exchange *state, const json_t *subject, const json_t *call)
{
    plugin *loaded = state->loaded;
    failure why;
    if (in_process) {
        static pulse unwatched;
        loaded->guest.pulse = &unwatched;
        loaded->guest.send = accept_message;
        loaded->guest.user = state;
        guest_serve(&loaded->guest, subject, call);
        return;
    }
    /* An idle worker may have been killed since the last call. */
    for (int attempt = 0; attempt < 2; attempt++)
        if (send_call(loaded, subject, call, &why)) {
            if (state->call->meanwhile)
                state->call->meanwhile(state->call->user);
            await_worker(state);
            return;
        }
    state->reply.status = BFW_FAILED;
    state->reply.reason = text_copy(why.text);
}

static void read_verdict(exchange *state)
{
    hook_reply *reply = &state->reply;
    int64_t status = value_get_integer(reply->answer, "status");
    bool meant = status >= BFW_OK && status <= BFW_PENDING &&
                 (status != BFW_CANCELLED || interrupt_signal()) &&
                 (status != BFW_PENDING || text_equal(state->call->hook, "describe"));
    reply->status = meant ? (int)status : BFW_FAILED;
    if (reply->status == BFW_OK) {
        json_object_del(reply->answer, "refused");
        return;
    }
    reply->reason = text_copy(value_get_text(reply->answer, "reason"));
    if (!reply->reason && reply->status != BFW_PENDING)
        reply->reason = text_format("the %s hook of %s returned status %lld without a reason",
                                    state->call->hook, state->loaded->path, (long long)status);
}

hook_reply plugin_call(plugin *loaded, const hook_call *call)
{
    exchange state = {.loaded = loaded,
                      .call = call,
                      .reply = {.answer = json_object(),
                                .records = json_array(),
                                .warnings = json_array(),
                                .processes = json_array()}};
    if (loaded->description && !plugin_has(loaded, call->hook))
        return state.reply;
    json_t *context = value_copy_map(call->context);
    value_set_text(context, "cache", cache_directory());
    value_set_text(context, "version", BFW_VERSION);
    AUTO_JSON json_t *subject =
        json_pack("{s:o, s:o}", "params", value_copy_map(call->params), "context", context);
    /* Results can be huge, so a reporter's worker is forked around them and not sent them. */
    loaded->guest.inherited = text_equal(call->hook, "report") ? call->argument : NULL;
    if (loaded->guest.inherited)
        plugin_rest(loaded);
    AUTO_JSON json_t *message =
        json_pack("{s:s, s:o, s:o, s:f}", "hook", call->hook, "argument",
                  value_share(loaded->guest.inherited ? NULL : call->argument), "context",
                  value_share(call->more_context), "timeout_s", call->timeout_s);
    exchange_messages(&state, subject, message);
    if (loaded->guest.inherited)
        plugin_rest(loaded);
    loaded->guest.inherited = NULL;
    if (state.done)
        read_verdict(&state);
    if (state.warning_count > MOST_WARNINGS)
        value_push(state.reply.warnings,
                   value_format("and %zu more warnings", state.warning_count - MOST_WARNINGS));
    if (state.showed_progress)
        notice_activity(NULL, 0, 0, NULL);
    return state.reply;
}

void hook_reply_free(hook_reply *reply)
{
    free(reply->reason);
    json_decref(reply->answer);
    json_decref(reply->records);
    json_decref(reply->warnings);
    json_decref(reply->processes);
    buffer_free(&reply->output);
}

plugin *plugin_open(const char *path, failure *why)
{
    plugin *loaded = NEW(plugin, 1);
    loaded->path = text_copy(path);
    loaded->guest = (guest){.path = loaded->path, .memo = json_object()};
    AUTO_REPLY hook_reply reply = plugin_call(loaded, &(hook_call){.hook = "load"});
    if (reply.status != BFW_OK) {
        failure_set(why, "%s is not a usable plugin: %s", path, reply.reason);
        plugin_free(loaded);
        return NULL;
    }
    loaded->description = value_share(value_get(reply.answer, "reply"));
    loaded->schema = value_copy_map(value_get(loaded->description, "params"));
    if (plugin_has(loaded, "run"))
        json_object_update(loaded->schema, (json_t *)common_params());
    return loaded;
}

void plugin_rest(plugin *loaded)
{
    worker_stop(&loaded->worker);
}

void plugin_free(plugin *loaded)
{
    plugin_rest(loaded);
    json_decref(loaded->description);
    json_decref(loaded->schema);
    json_decref(loaded->guest.memo);
    buffer_free(&loaded->last_subject);
    free(loaded->path);
    free(loaded);
}

const char *plugin_name(const plugin *loaded)
{
    return value_get_text(loaded->description, "name");
}

const char *plugin_path(const plugin *loaded)
{
    return loaded->path;
}

const json_t *plugin_description(const plugin *loaded)
{
    return loaded->description;
}

const json_t *plugin_tools(const plugin *loaded)
{
    return value_get(loaded->description, "tools");
}

const json_t *plugin_schema(const plugin *loaded)
{
    return loaded->schema;
}

bool plugin_has(const plugin *loaded, const char *hook)
{
    return value_get_flag(value_get(loaded->description, "hooks"), hook);
}

const json_t *plugin_metric(const plugin *loaded, const json_t *declared, const char *name)
{
    const json_t *tables[] = {declared, value_get(loaded->description, "metrics")}, *family = NULL;
    for (size_t i = 0; i < LENGTH(tables); i++)
        EACH_ITEM (metric, tables[i]) {
            const char *pattern = text_or(value_get_text(metric, "name"), "");
            if (text_equal(pattern, name))
                return metric;
            if (!family && text_ends(pattern, "*") && fnmatch(pattern, name, 0) == 0)
                family = metric;
        }
    return family;
}
