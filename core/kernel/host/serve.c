/* Calling one hook of a loaded plugin. */
#include "base/clock.h"
#include "base/files.h"
#include "host/library.h"
#include "host/services.h"
#include "system/machine.h"

#include <fcntl.h>
#include <unistd.h>

enum { HEAD_BYTES = 64 << 10 };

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

static const void *extension(const bfw_host *host, const char *id)
{
    (void)host;
    return text_equal(id, BFW_EXT_BACKGROUND) ? &services_background : NULL;
}

/* The machine's facts are inherited from bfw, and not sent with every case. */
static void add_machine(json_t *context)
{
    if (value_get_flag(context, "machine"))
        value_set(context, "machine", value_share(machine_facts()));
}

static int32_t dispatch(const hook_tables *tables, const bfw_host *host, const json_t *argument)
{
    any_hook hook = hook_find(tables, current_hook.kind);
    if (!hook)
        return hook_fault("the plugin was replaced while bfw ran");
    const json_t *cases = value_get(argument, "cases");
    switch (current_hook.kind) {
    case HOOK_REPORT:
    case HOOK_ARRANGE:
    case HOOK_CLAIM:
        return ((int32_t(*)(const bfw_host *, const bfw_value *))hook)(host, to_abi(argument));
    case HOOK_RECOGNISE:
    case HOOK_READ:
    case HOOK_LIST_REVISIONS:
        return ((int32_t(*)(const bfw_host *, const bfw_input *))hook)(host, open_input(argument));
    case HOOK_WATCH:
        return services_watch(host, &tables->probe);
    case HOOK_CAN_SHARE:
    case HOOK_TURNS:
        EACH_ITEM (one, cases)
            add_machine(value_get(one, "context"));
        return current_hook.kind == HOOK_CAN_SHARE
                   ? tables->turns.can_share(host, to_abi(cases))
                   : tables->turns.run(host, to_abi(cases), to_abi(value_get(argument, "order")),
                                       services_end_turn);
    default:
        return ((int32_t(*)(const bfw_host *))hook)(host);
    }
}

static int32_t call_hook(worker *self, const json_t *argument)
{
    failure why;
    if (!self->tables.plugin.size && !library_load(self->path, &self->tables, &why))
        return hook_fault(why.text);
    if (current_hook.kind == HOOK_LOAD) {
        current_hook.answer.reply = library_describe(&self->tables, &why);
        return current_hook.answer.reply ? BFW_OK : hook_fault(why.text);
    }
    bfw_host host = {.size = sizeof host,
                     .params = to_abi(current_hook.params),
                     .context = to_abi(current_hook.context),
                     .extension = extension};
    services_add_values(&host);
    services_add_patterns(&host);
    services_add_exec(&host);
    services_add_results(&host);
    services_add_records(&host);
    services_add_identity(&host);
    services_add_sharing(&host);
    int32_t status = dispatch(&self->tables, &host, argument);
    services_end_background();
    return status;
}

void worker_serve(worker *self, const json_t *call)
{
    add_machine(value_get(call, "context"));
    current_hook = (hook_state){
        .worker = self,
        .kind = (hook_kind)value_get_integer(call, "hook"),
        .params = value_get(call, "params"),
        .context = value_get(call, "context"),
        .timeout_s = value_get_number(call, "timeout_s", 0),
        .began_s = clock_steady(),
    };
    hook_set_waiting(false);
    int32_t status =
        call_hook(self, self->inherited ? self->inherited : value_get(call, "argument"));
    hook_set_waiting(true);
    EACH_MEMBER (name, descriptor, current_hook.locks)
        close((int)json_integer_value(descriptor));
    json_decref(current_hook.locks);
    hook_send_answer(MESSAGE_DONE, status);
    free(current_hook.fault);
    arena_release(0);
}
