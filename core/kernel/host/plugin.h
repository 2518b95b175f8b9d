/* A plugin as the rest of the core sees it: a description, and hooks to call. */
#ifndef HOST_PLUGIN_H
#define HOST_PLUGIN_H

#include "base/failure.h"
#include "base/value.h"

#include <bfw/plugin.h>

typedef struct plugin plugin;

/* False ends the hook. */
typedef bool (*record_handler)(void *user, json_t *record);

typedef struct hook_call {
    const char *hook;
    const json_t *params, *context;
    const json_t *more_context; /* what differs from one call on a case to the next */
    const json_t *argument;
    const json_t *metrics; /* what `check` declared, for the units of records */
    double timeout_s;
    record_handler on_record;      /* takes each as it arrives, in place of `records` below */
    void (*meanwhile)(void *user); /* work for bfw itself, which may be done while it waits */
    void *user;
} hook_call;

typedef struct hook_reply {
    int status;
    char *reason; /* unless BFW_OK */
    /* {refused, metrics, fingerprint, watched, command, details, derived, reply, drafted} */
    json_t *answer;
    json_t *records; /* [{labels, metrics: {NAME: {value, unit, better, ...}}, tool, ...}] */
    size_t record_count;
    json_t *warnings;
    json_t *processes; /* [{argv, env, cwd, measured, ok, terminated, wall_s, cpu_s, out, err}] */
    buffer output;
    bool died; /* the plugin crashed or hung */
} hook_reply;

/* A failure names the file. */
plugin *plugin_open(const char *path, failure *why);
void plugin_free(plugin *loaded);
/* For debuggers: hooks run in bfw's own process, where a crash ends bfw. */
void plugin_run_in_process(void);
/* Ends its worker; the next call starts another. */
void plugin_rest(plugin *loaded);

const char *plugin_name(const plugin *loaded);
const char *plugin_path(const plugin *loaded);
/* {name, version, help, hooks, params, metrics, inherit, tools} */
const json_t *plugin_description(const plugin *loaded);
/* The descriptions of the tools whose rows it emits, by name. */
const json_t *plugin_tools(const plugin *loaded);
/* Its parameters; a runner's include those that every runner takes. */
const json_t *plugin_schema(const plugin *loaded);
bool plugin_has(const plugin *loaded, const char *hook);
/* The entry of a metric or of its family, among `declared` and the plugin's table; or NULL. */
const json_t *plugin_metric(const plugin *loaded, const json_t *declared, const char *name);

/* A hook that the plugin lacks gives BFW_OK. */
hook_reply plugin_call(plugin *loaded, const hook_call *call);
void hook_reply_free(hook_reply *reply);
#define AUTO_REPLY CLEANUP(hook_reply_free)

#endif
