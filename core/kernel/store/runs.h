/* Runs. A take is the series of runs of one case, with one fingerprint, on one machine. */
#ifndef STORE_RUNS_H
#define STORE_RUNS_H

#include "base/digest.h"
#include "base/record.h"
#include "store/store.h"

typedef enum run_role {
    ROLE_MEASURED,
    ROLE_WARMUP,
    ROLE_LEAD_IN,
    ROLE_SETUP,
    ROLE_PREPARE
} run_role;

/* How the scheduler placed a run, as far as verdicts depend on it. All zero from release 1.0. */
typedef struct run_schedule {
    int64_t method;
    identifier after;   /* the take of the run just before it */
    identifier process; /* where it was one turn of a process that several runs shared */
    bool unwarmed;      /* its case's first in that sitting, under rounds = "auto" */
    bool balanced;      /* its round opened with the case that had just run */
    bool over_budget;   /* measure.budget was used up when it ended */
} run_schedule;

typedef struct run {
    identifier id, sitting, take, round_id;
    int64_t stamp, round, position;
    run_role role;
    int status;
    bool decisive; /* the case left its sitting with this run */
    bool excluded;
    char started[24];
    double wall_s, limit_s;
    char *reason, *tool, *revision;
    json_t *warnings;
    record_list records;
    run_schedule schedule;
} run;

typedef struct run_list {
    run *items;
    size_t count;
} run_list;

#define EACH_RUN(name, list) EACH_OF (run, name, (list).items, (list).count)

typedef struct run_log {
    const json_t *invocation; /* {title, command, env, cwd} */
    const char *out, *err;
} run_log;

const char *run_role_name(run_role role);
/* The reason is kept without secrets. */
void run_set_status(run *ended, int status, const char *format, ...) PRINTF_LIKE(3);
run run_copy(const run *original);
void run_free(run *ended);
void run_list_free(run_list *list);

/* False if a run with this id was there already. */
bool store_add_run(store *db, const run *ended, const run_log *log);
/* Oldest first. With `sitting`, only its runs. The sources are the records' tools, settings and
 * rows. */
run_list store_runs_of_take(store *db, const char *take, const char *sitting, bool with_sources);
/* The measured and imported runs of these revisions, or of all for NULL. */
run_list store_runs_of_revisions(store *db, const json_t *revisions);
/* [{tool, revision, time}], of the results with this name or, for NULL, of all. */
json_t *store_revisions(store *db, const char *name);

/* The whole row of the run whose id starts so; for NULL, of the last that went wrong. */
json_t *store_find_run(store *db, const char *prefix, failure *why);
bool store_exclude(store *db, const char *id, bool excluded, failure *why);

#endif
