#include "host/services.h"

#include "host/packing.h"

hook_state current_hook;

void hook_send(message_type type, json_t *value)
{
    worker *self = current_hook.worker;
    AUTO_BUFFER buffer packed = {0};
    packing_add(&packed, value);
    json_decref(value);
    self->pulse->beats++;
    self->send(self->user, type, packed.data, packed.length);
}

void hook_send_answer(message_type type, int32_t status)
{
    if (current_hook.fault)
        status = hook_stop(BFW_FAILED, current_hook.fault);
    hook_send(type, json_pack("{s:i, s:o, s:o}", "status", status, "reason",
                              value_text(current_hook.reason), "answer",
                              hook_answer_write(&current_hook.answer)));
    hook_answer_free(&current_hook.answer);
    text_assign(&current_hook.reason, NULL);
}

int32_t hook_stop(int32_t status, const char *reason)
{
    text_assign(&current_hook.reason, reason);
    return status;
}

int32_t hook_fault(const char *reason)
{
    if (!current_hook.fault)
        current_hook.fault = text_copy(reason);
    return BFW_FAILED;
}

void hook_set_waiting(bool waiting)
{
    current_hook.worker->pulse->beats++;
    current_hook.worker->pulse->waiting = waiting;
}

json_t *hook_map(json_t **member)
{
    return *member = *member ? *member : json_object();
}

json_t *hook_list(json_t **member)
{
    return *member = *member ? *member : json_array();
}

void hook_copy_sized(void *to, const void *given, size_t size)
{
    size_t own = given ? *(const size_t *)given : 0;
    memset(to, 0, size);
    if (own)
        memcpy(to, given, own < size ? own : size);
}
