/* The hooks that bfw calls, and what a call hands back beside its records. */
#ifndef HOST_HOOKS_H
#define HOST_HOOKS_H

#include "base/record.h"

typedef enum hook_kind {
    HOOK_LOAD, /* bfw's own: it describes the plugin */
    HOOK_CHECK,
    HOOK_DESCRIBE,
    HOOK_PREPARE,
    HOOK_RUN,
    HOOK_REPORT,
    HOOK_RECOGNISE,
    HOOK_READ,
    HOOK_LIST_REVISIONS,
    HOOK_ARRANGE,
    HOOK_WATCH,
    HOOK_CAN_SHARE,
    HOOK_TURNS,
    HOOK_CLAIM,
    HOOK_COUNT
} hook_kind;

/* A plugin's tables, with zeros for what it lacks. */
typedef struct hook_tables {
    bfw_plugin plugin;
    bfw_probe probe;
    bfw_turns turns;
    bfw_line line;
} hook_tables;

typedef void (*any_hook)(void);

const char *hook_name(hook_kind kind);
/* NULL if the plugin lacks it. */
any_hook hook_find(const hook_tables *tables, hook_kind kind);

/* Members that the hook has not set are NULL. */
typedef struct hook_answer {
    json_t *metrics; /* the descriptions that it declared */
    json_t *fingerprint, *watched, *unseen;
    json_t *command, *details, *derived, *reply;
    char *refused; /* the parameter at fault */
    bool drafted;  /* it changed a copy of its output file */
} hook_answer;

json_t *hook_answer_write(const hook_answer *answer);
hook_answer hook_answer_read(const json_t *written);
void hook_answer_free(hook_answer *answer);

/* A command that a hook ran. */
typedef struct process_log {
    json_t *argv;
    json_t *variables; /* NULL where they are simply the case's */
    char *directory, *out, *err;
    bool measured, ok, terminated, left_work;
    double began_s, wall_s;
    double cpu_s, max_rss_bytes; /* NaN where the engine ran out of sight, as in a container */
} process_log;

typedef struct process_logs {
    process_log *items;
    size_t count;
} process_logs;

#define EACH_PROCESS(name, list) EACH_OF (process_log, name, (list).items, (list).count)

json_t *process_log_write(const process_log *log);
process_log process_log_read(const json_t *written);
void process_logs_free(process_logs *list);

/* A record with all its members, for the way from a worker to bfw. */
json_t *hook_record_write(const record *one);
record hook_record_read(const json_t *written);

#endif
