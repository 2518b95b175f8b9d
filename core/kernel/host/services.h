/* The worker's side of the ABI: the state of the running hook, and the parts of the host table. */
#ifndef HOST_SERVICES_H
#define HOST_SERVICES_H

#include "host/arena.h"
#include "host/channel.h"

typedef void (*message_sender)(void *user, message_type type, const void *data, size_t length);

/* One plugin, loaded in this process. */
typedef struct guest {
    const char *path;
    bfw_plugin table;
    json_t *memo;
    const json_t *inherited; /* an argument that came along with fork(), or NULL */
    pulse *pulse;
    message_sender send;
    void *user;
} guest;

typedef struct hook_state {
    guest *plugin;
    const json_t *params, *context;
    json_t *answer;
    double timeout_s, measured_s, shown_at;
    bool in_exec;
    int *locks;
    size_t lock_count, record_count;
} hook_state;

extern hook_state current_hook;

/* Runs the hook that `call` names ("load" describes the plugin) and sends MESSAGE_DONE. */
void guest_serve(guest *plugin, const json_t *subject, const json_t *call);

/* Takes over `value`. */
void hook_send(message_type type, json_t *value);
int32_t hook_stop(int32_t status, const char *reason);
/* Fails the hook whatever it returns. */
int32_t hook_fault(const char *reason);
void hook_set_waiting(bool waiting);

void services_add_values(bfw_host *host);
void services_add_patterns(bfw_host *host);
void services_add_exec(bfw_host *host);
void services_add_results(bfw_host *host);
void services_add_identity(bfw_host *host);
void services_add_sharing(bfw_host *host);

#endif
