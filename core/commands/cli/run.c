/* The commands that measure: run, tune and bisect. */
#include "cli/commands.h"
#include "cli/display.h"
#include "cli/job.h"
#include "cli/reuse.h"
#include "host/catalog.h"
#include "run/sweep.h"
#include "search/bisect.h"
#include "search/tune.h"
#include "system/cache.h"
#include "system/interrupt.h"
#include "system/keeper_link.h"
#include "system/machine.h"

typedef bool (*strategy)(sitting *in, failure *why);

static store *open_store(const char *path, failure *why)
{
    store *db = store_open_writer(path, why);
    if (!db)
        return NULL;
    /* Keepers and workers start afresh, so that each holds the store's cleanup lock. */
    machine_facts();
    catalog_rest();
    keeper_stop_all();
    keeper_hold(store_cleanup_lock(db));
    return db;
}

static bool has_stored_runs(const sitting *in)
{
    for (size_t i = 0; i < in->plan->case_count; i++)
        if (in->cases[i].take.runs.count)
            return true;
    return false;
}

static int measure(const job *wanted, const arguments *given, strategy describe, strategy run_all)
{
    failure why;
    AUTO_STORE store *db = open_store(wanted->store_path, &why);
    if (!db)
        return command_fail(EXIT_USAGE, &why);
    cache_mark_in_use();
    CLEANUP(progress_free) progress shown = progress_new(wanted->plan.case_count);
    shown.on_run = display_run;
    CLEANUP(sitting_free) sitting current;
    sitting_open(&current, &wanted->plan, db, wanted->options, &shown);
    if (describe && !describe(&current, &why))
        return command_fail(EXIT_USAGE, &why);
    interrupt_catch();
    display_follow(&shown, wanted->plan.settings.name);
    bool finished = run_all(&current, &why);
    display_follow(NULL, NULL);
    if (interrupt_signal())
        notice(NOTICE_INFO, "interrupted; the same command goes on from here");
    else if (!finished)
        notice(NOTICE_ERROR, "%s", why.text);
    else if (!shown.done && has_stored_runs(&current))
        notice(NOTICE_INFO, "nothing to run; --fresh measures again what %s holds",
               wanted->store_path);
    store_rollback(db);
    value_set(current.row, "definitions", json_incref(current.definitions));
    AUTO_JSON json_t *notes = reuse_notes(&current);
    /* The report of a finished search stays the same, however often it is asked for. */
    bool in_report = wanted->options.kind == SITTING_RUN;
    EACH_ITEM (note, in_report ? NULL : notes)
        notice(NOTICE_INFO, "%s", json_string_value(note));
    int code = job_report(wanted, given, db, current.row, in_report ? notes : NULL, true);
    return finished || code == EXIT_GATE_FAILED ? code : EXIT_WRONG_RESULTS;
}

int command_run(const arguments *given)
{
    failure why;
    AUTO_JOB job wanted;
    bool usable = job_read(&wanted, given, SITTING_RUN, &why);
    return usable ? measure(&wanted, given, sweep_describe, sweep_run)
                  : command_fail(EXIT_USAGE, &why);
}

int command_tune(const arguments *given)
{
    failure why;
    AUTO_JOB job wanted;
    bool usable =
        job_read(&wanted, given, SITTING_TUNE, &why) && tune_check(&wanted.plan, wanted.over, &why);
    return usable ? measure(&wanted, given, tune_describe, tune_run)
                  : command_fail(EXIT_USAGE, &why);
}

int command_bisect(const arguments *given)
{
    failure why;
    AUTO_JOB job wanted;
    bool usable =
        job_read(&wanted, given, SITTING_BISECT, &why) && bisect_check(&wanted.plan, &why);
    /* A bisection looks at few of its many values, and at those only when it needs them. */
    return usable ? measure(&wanted, given, NULL, bisect_run) : command_fail(EXIT_USAGE, &why);
}
