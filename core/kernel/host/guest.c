/* Calling one hook of a loaded plugin. */
#include "base/files.h"
#include "host/library.h"
#include "host/packing.h"
#include "host/services.h"
#include "system/machine.h"

#include <fcntl.h>
#include <unistd.h>

enum { HEAD_BYTES = 64 << 10 };

hook_state current_hook;

void hook_send(message_type type, json_t *value)
{
    guest *plugin = current_hook.plugin;
    AUTO_BUFFER buffer packed = {0};
    packing_add(&packed, value);
    json_decref(value);
    plugin->pulse->beats++;
    plugin->send(plugin->user, type, packed.data, packed.length);
}

int32_t hook_stop(int32_t status, const char *reason)
{
    value_set_text(current_hook.answer, "reason", reason);
    return status;
}

int32_t hook_fault(const char *reason)
{
    if (!value_get(current_hook.answer, "fault"))
        value_set_text(current_hook.answer, "fault", reason);
    return BFW_FAILED;
}

void hook_set_waiting(bool waiting)
{
    current_hook.plugin->pulse->beats++;
    current_hook.plugin->pulse->waiting = waiting;
}

static const bfw_input *open_input(const json_t *argument)
{
    bfw_input *input = arena_keep(NEW(bfw_input, 1));
    char *head = arena_keep(NEW(char, HEAD_BYTES + 1));
    const char *path = text_or(value_get_text(argument, "path"), "");
    AUTO_CLOSE int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, head, HEAD_BYTES);
    *input = (bfw_input){
        .size = sizeof *input,
        .name = value_get_text(argument, "name"),
        .path = path,
        .head = head,
        .head_length = length > 0 ? length : 0,
        .revisions = to_abi(value_get(argument, "revisions")),
    };
    return input;
}

static int32_t dispatch(const bfw_plugin *table, const bfw_host *host, const char *hook,
                        const json_t *argument)
{
    const struct {
        const char *name;
        int32_t (*on_case)(const bfw_host *);
        int32_t (*on_value)(const bfw_host *, const bfw_value *);
        int32_t (*on_input)(const bfw_host *, const bfw_input *);
    } hooks[] = {
        {"check", table->check},
        {"describe", table->describe},
        {"prepare", table->prepare},
        {"run", table->run},
        {"report", .on_value = table->report},
        {"arrange", .on_value = table->arrange},
        {"recognise", .on_input = table->recognise},
        {"read", .on_input = table->read},
        {"list_revisions", .on_input = table->list_revisions},
    };
    for (size_t i = 0; i < LENGTH(hooks); i++) {
        if (!text_equal(hooks[i].name, hook))
            continue;
        if (hooks[i].on_case)
            return hooks[i].on_case(host);
        if (hooks[i].on_value)
            return hooks[i].on_value(host, to_abi(argument));
        if (hooks[i].on_input)
            return hooks[i].on_input(host, open_input(argument));
    }
    return hook_fault("the plugin was replaced while bfw ran");
}

static int32_t call_hook(guest *plugin, const char *hook, const json_t *argument)
{
    failure why;
    if (!plugin->table.size && !library_load(plugin->path, &plugin->table, &why))
        return hook_fault(why.text);
    if (text_equal(hook, "load")) {
        json_t *description = library_describe(&plugin->table, &why);
        value_set(current_hook.answer, "reply", description);
        return description ? BFW_OK : hook_fault(why.text);
    }
    bfw_host host = {.size = sizeof host,
                     .params = to_abi(current_hook.params),
                     .context = to_abi(current_hook.context)};
    services_add_values(&host);
    services_add_patterns(&host);
    services_add_exec(&host);
    services_add_results(&host);
    services_add_identity(&host);
    services_add_sharing(&host);
    return dispatch(&plugin->table, &host, hook, argument);
}

void guest_serve(guest *plugin, const json_t *subject, const json_t *call)
{
    AUTO_JSON json_t *context = value_copy_map(value_get(subject, "context"));
    json_object_update(context, value_get(call, "context"));
    if (value_get_flag(context, "machine")) /* inherited from bfw, not sent with every case */
        value_set(context, "machine", value_share(machine_facts()));
    current_hook = (hook_state){
        .plugin = plugin,
        .params = value_get(subject, "params"),
        .context = context,
        .answer = json_object(),
        .timeout_s = value_get_number(call, "timeout_s", 0),
    };
    hook_set_waiting(false);
    int32_t status = call_hook(plugin, value_get_text(call, "hook"),
                               plugin->inherited ? plugin->inherited : value_get(call, "argument"));
    hook_set_waiting(true);
    const char *fault = value_get_text(current_hook.answer, "fault");
    if (fault)
        status = hook_stop(BFW_FAILED, fault);
    for (size_t i = 0; i < current_hook.lock_count; i++)
        close(current_hook.locks[i]);
    free(current_hook.locks);
    value_set(current_hook.answer, "status", json_integer(status));
    hook_send(MESSAGE_DONE, current_hook.answer);
    arena_release(0);
}
