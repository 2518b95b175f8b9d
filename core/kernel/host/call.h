/* Calling a plugin's hooks, each in a worker, under a watchdog. */
#ifndef HOST_CALL_H
#define HOST_CALL_H

#include "host/plugin.h"

/* False ends the hook. */
typedef bool (*record_handler)(void *user, const record *one);

typedef struct hook_call {
    hook_kind hook;
    const json_t *params, *context, *argument;
    const json_t *metrics; /* what `check` declared, for the units of records */
    double timeout_s;
    record_handler on_record; /* sees each as it arrives, in place of `records` below */
    void *user;
} hook_call;

typedef struct hook_reply {
    int status;
    char *reason; /* unless BFW_OK */
    hook_answer answer;
    record_list records;
    size_t record_count;
    json_t *warnings;
    process_logs processes;
    buffer output;
    bool died;    /* the plugin crashed or hung */
    bool partial; /* the hook goes on: this is one turn, or one window of readings */
} hook_reply;

/* A failure names the file. */
plugin *plugin_open(const char *path, failure *why);
/* For debuggers: hooks run in bfw's own process, where a crash ends bfw. */
void plugin_run_in_process(void);
bool plugin_runs_in_process(void);

/* A hook that the plugin lacks gives BFW_OK. */
hook_reply plugin_call(plugin *loaded, const hook_call *call);
void hook_reply_free(hook_reply *reply);
#define AUTO_REPLY CLEANUP(hook_reply_free)

/* A hook that replies in parts. It gets a worker of its own, so other hooks can be called too. */
typedef struct exchange exchange;
exchange *exchange_open(plugin *loaded, const hook_call *call);
/* Takes over `message`. */
void exchange_tell(exchange *open, json_t *message);
/* Lets a probe take readings by its own clock, or not. */
void exchange_set_measuring(exchange *open, bool measuring);
/* The next part, or the end. A hook that takes over `patience_s`, unless that is 0, is killed. */
hook_reply exchange_next(exchange *open, double patience_s);
/* Dismisses the hook, and waits until all that it started has ended. */
void exchange_close(exchange **open);

#endif
