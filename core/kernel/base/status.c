#include "base/status.h"

#include "base/text.h"

static const char *const names[] = {
    [BFW_OK] = "ok",           [BFW_FAILED] = "failed",
    [BFW_SKIPPED] = "skipped", [BFW_CANCELLED] = "cancelled",
    [BFW_OOM] = "oom",         [BFW_INVALID] = "invalid",
    [BFW_TIMEOUT] = "timeout", [BFW_PENDING] = "pending",
};

const char *status_name(int status)
{
    return names[status >= 0 && (size_t)status < LENGTH(names) ? status : BFW_FAILED];
}

int status_from_name(const char *name)
{
    for (size_t status = 0; status < LENGTH(names); status++)
        if (text_equal(names[status], name))
            return (int)status;
    return BFW_FAILED;
}
