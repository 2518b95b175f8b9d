/* The commands that measure: run, tune and bisect. */
#include "cli/commands.h"
#include "cli/display.h"
#include "cli/job.h"
#include "host/catalog.h"
#include "run/sweep.h"
#include "search/bisect.h"
#include "search/tune.h"
#include "system/cache.h"
#include "system/interrupt.h"
#include "system/machine.h"
#include "system/process.h"

typedef bool (*strategy)(sitting *in, failure *why);

static store *open_store(const char *path, failure *why)
{
    store *db = store_open_writer(path, why);
    if (!db)
        return NULL;
    /* Keepers and workers start afresh, so that each holds the store's cleanup lock. */
    machine_facts();
    catalog_rest();
    process_stop_keeper();
    process_hold(store_cleanup_lock(db));
    return db;
}

static bool has_stored_runs(const sitting *in)
{
    for (size_t i = 0; i < in->plan->case_count; i++)
        if (in->subjects[i].take.runs.count)
            return true;
    return false;
}

static int measure(const job *in, const arguments *given, strategy run_all, failure *why)
{
    AUTO_STORE store *db = open_store(in->store_path, why);
    if (!db)
        return EXIT_USAGE;
    cache_mark_in_use();
    CLEANUP(sitting_free) sitting current;
    sitting_open(&current, &in->plan, db, in->options);
    /* A bisection looks at few of its many values, and at those only when it needs them. */
    if (run_all != bisect_run && !sweep_describe(&current, why))
        return EXIT_USAGE;
    interrupt_catch();
    display_follow(&current);
    bool finished = run_all(&current, why);
    display_follow(NULL);
    if (interrupt_signal())
        notice(NOTICE_INFO, "interrupted; the same command goes on from here");
    else if (!finished)
        notice(NOTICE_ERROR, "%s", why->text);
    else if (!current.progress.done && has_stored_runs(&current))
        notice(NOTICE_INFO, "nothing to run; --fresh measures again what %s holds", in->store_path);
    store_rollback(db);
    value_set(current.row, "definitions", json_incref(current.definitions));
    int code = job_report(in, given, db, current.row, true, why);
    return finished || code == EXIT_GATE_FAILED ? code : EXIT_WRONG_RESULTS;
}

int command_run(const arguments *given, failure *why)
{
    AUTO_JOB job wanted;
    return job_read(&wanted, given, "run", why) ? measure(&wanted, given, sweep_run, why)
                                                : EXIT_USAGE;
}

int command_tune(const arguments *given, failure *why)
{
    AUTO_JOB job wanted;
    bool usable =
        job_read(&wanted, given, "tune", why) && tune_check(&wanted.plan, wanted.over, why);
    return usable ? measure(&wanted, given, tune_run, why) : EXIT_USAGE;
}

int command_bisect(const arguments *given, failure *why)
{
    AUTO_JOB job wanted;
    bool usable = job_read(&wanted, given, "bisect", why) && bisect_check(&wanted.plan, why);
    return usable ? measure(&wanted, given, bisect_run, why) : EXIT_USAGE;
}
