/* The worker's side of the ABI: the state of the running hook, and the parts of the host table. */
#ifndef HOST_SERVICES_H
#define HOST_SERVICES_H

#include "host/arena.h"
#include "host/channel.h"
#include "host/hooks.h"

typedef void (*message_sender)(void *user, message_type type, const void *data, size_t length);

/* One plugin, loaded in this process. */
typedef struct worker {
    const char *path;
    hook_tables tables;
    json_t *memo;
    const json_t *inherited; /* an argument that came along with fork(), or NULL */
    pulse *pulse;
    channel *link; /* to bfw; NULL where hooks run in bfw's own process */
    message_sender send;
    void *user;
} worker;

typedef struct hook_state {
    worker *worker;
    hook_kind kind;
    const json_t *params, *context;
    hook_answer answer;
    char *reason, *fault;
    double timeout_s, began_s, measured_s, shown_at;
    bool in_exec;
    json_t *locks; /* descriptors, by name */
    size_t record_count;
} hook_state;

extern hook_state current_hook;

/* Takes over `value`. */
void hook_send(message_type type, json_t *value);
/* Sends the status with the reason and the answer so far, and begins those anew. */
void hook_send_answer(message_type type, int32_t status);
int32_t hook_stop(int32_t status, const char *reason);
/* Fails the hook whatever it returns. */
int32_t hook_fault(const char *reason);
void hook_set_waiting(bool waiting);
/* A map or list of the answer, which is made when it is first needed. */
json_t *hook_map(json_t **member);
json_t *hook_list(json_t **member);
/* Copies a struct that starts with its size, and may be older and shorter than `size`. */
void hook_copy_sized(void *to, const void *given, size_t size);

void services_add_values(bfw_host *host);
void services_add_patterns(bfw_host *host);
void services_add_exec(bfw_host *host);
void services_add_results(bfw_host *host);
void services_add_records(bfw_host *host);
void services_add_identity(bfw_host *host);
void services_add_sharing(bfw_host *host);

extern const bfw_background services_background;
void services_end_turn(const bfw_host *host, int32_t status);
/* Stops the process that a hook has left in the background. */
void services_end_background(void);
int32_t services_watch(const bfw_host *host, const bfw_probe *probe);

/* Runs the hook that a MESSAGE_CALL names, and sends MESSAGE_DONE. */
void worker_serve(worker *self, const json_t *call);

#endif
