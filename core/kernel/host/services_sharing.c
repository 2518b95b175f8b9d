/* The host table's ways to share between hooks and between processes: memo, locks and cache. */
#include "base/files.h"
#include "host/services.h"
#include "system/cache.h"
#include "system/interrupt.h"

static const bfw_value *memo_get(const bfw_host *host, const char *key)
{
    (void)host;
    return arena_keep_value(json_incref(value_get(current_hook.worker->memo, key)));
}

static void memo_put(const bfw_host *host, const char *key, const bfw_value *value)
{
    (void)host;
    if (!key)
        return;
    json_t *entry = json_object();
    value_set(entry, key, json_deep_copy(from_abi(value)));
    json_object_update(current_hook.worker->memo, entry);
    hook_send(MESSAGE_MEMO, entry); /* bfw's copy is what the next worker starts with */
}

static int32_t lock(const bfw_host *host, const char *name)
{
    (void)host;
    name = text_or(name, "");
    if (value_get(current_hook.locks, name))
        return BFW_OK;
    failure why;
    hook_set_waiting(true);
    int descriptor = cache_lock(name, &why);
    hook_set_waiting(false);
    if (descriptor < 0)
        return hook_stop(interrupt_signal() ? BFW_CANCELLED : BFW_FAILED, why.text);
    value_set(hook_map(&current_hook.locks), name, json_integer(descriptor));
    return BFW_OK;
}

static void own(const bfw_host *host, const char *kind, const char *name, int64_t bytes,
                const char *const *remove)
{
    (void)host;
    AUTO_FREE char *path = remove || !name ? NULL : path_absolute(name);
    if (name)
        cache_own(text_or(kind, "file"), text_or(path, name), NULL, bytes, remove);
}

void services_add_sharing(bfw_host *host)
{
    host->memo_get = memo_get;
    host->memo_put = memo_put;
    host->lock = lock;
    host->own = own;
}
