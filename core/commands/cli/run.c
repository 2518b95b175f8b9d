/* The commands that measure: run, tune and bisect. */
#include "cli/run.h"

#include "cli/commands.h"
#include "cli/display.h"
#include "cli/reuse.h"
#include "host/catalog.h"
#include "run/sweep.h"
#include "search/bisect.h"
#include "search/tune.h"
#include "system/cache.h"
#include "system/interrupt.h"
#include "system/keeper_link.h"
#include "system/machine.h"

store *run_open_store(const char *path, failure *why)
{
    store *db = store_open_writer(path, why);
    if (!db)
        return NULL;
    /* Keepers and workers start afresh, so that each holds the store's cleanup lock. */
    machine_facts();
    catalog_rest();
    keeper_stop_all();
    keeper_hold(store_cleanup_lock(db));
    cache_mark_in_use();
    return db;
}

static bool has_stored_runs(const sitting *in)
{
    for (size_t i = 0; i < in->plan->case_count; i++)
        if (in->cases[i].take.runs.count)
            return true;
    return false;
}

bool run_check(const job *wanted, failure *why)
{
    switch (wanted->options.kind) {
    case SITTING_TUNE:
        return tune_check(&wanted->plan, wanted->over, why);
    case SITTING_BISECT:
        return bisect_check(&wanted->plan, why);
    default:
        return true;
    }
}

static bool run_all(sitting *in, failure *why)
{
    switch (in->options.kind) {
    case SITTING_TUNE:
        return tune_run(in, why);
    case SITTING_BISECT:
        return bisect_run(in, why);
    default:
        return sweep_run(in, why);
    }
}

static bool describe(sitting *in, bool strict, failure *why)
{
    /* A bisection looks at few of its many values, and at those only when it needs them. */
    if ((in->options.kind == SITTING_RUN && !sweep_describe(in, why)) ||
        (in->options.kind == SITTING_TUNE && !tune_describe(in, why)))
        return false;
    EACH_OF (const case_state, state, in->cases, in->plan->case_count)
        if (strict && state->status == BFW_FAILED)
            return FAIL(why, "%s", state->reason);
    return true;
}

bool run_measure(const job *wanted, store *db, measured *out, failure *why)
{
    CLEANUP(progress_free) progress shown = progress_new(wanted->plan.case_count);
    shown.on_run = display_run;
    CLEANUP(sitting_free) sitting current;
    sitting_open(&current, &wanted->plan, db, wanted->options, &shown);
    if (!describe(&current, wanted->strict, why))
        return false;
    interrupt_catch();
    display_follow(&shown, wanted->plan.settings.name);
    out->finished = run_all(&current, why);
    display_follow(NULL, NULL);
    if (interrupt_signal())
        notice(NOTICE_INFO, "interrupted; the same command goes on from here");
    else if (!out->finished)
        notice(NOTICE_ERROR, "%s", why->text);
    else if (!shown.done && !wanted->options.fresh && has_stored_runs(&current))
        notice(NOTICE_INFO, "nothing to run; --fresh measures again what %s holds",
               wanted->store_path);
    store_rollback(db);
    value_set(current.row, "definitions", json_incref(current.definitions));
    value_set(value_map_at(current.row, "settings"), "just_checked", json_true());
    out->sitting = json_incref(current.row);
    out->notes = reuse_notes(&current);
    /* The report of a finished search stays the same, however often it is asked for. A report
     * that the user chose may go to a file, or have no place for notes. */
    bool is_search = wanted->options.kind != SITTING_RUN;
    if (is_search || !wanted->has_default_report)
        EACH_ITEM (note, out->notes)
            notice(NOTICE_INFO, "%s", json_string_value(note));
    if (is_search)
        json_array_clear(out->notes);
    return true;
}

int run_report(const job *wanted, const arguments *given, store *db, const measured *done)
{
    int code = job_report(wanted, given, db, done->sitting, done->notes, true);
    return done->finished || code == EXIT_GATE_FAILED ? code : EXIT_WRONG_RESULTS;
}

void measured_free(measured *done)
{
    json_decref(done->sitting);
    json_decref(done->notes);
}

static int measure(const arguments *given, sitting_kind kind)
{
    failure why;
    AUTO_JOB job wanted;
    if (!job_read(&wanted, given, kind, &why) || !run_check(&wanted, &why))
        return command_fail(EXIT_USAGE, &why);
    AUTO_STORE store *db = run_open_store(wanted.store_path, &why);
    CLEANUP(measured_free) measured done = {0};
    if (!db || !run_measure(&wanted, db, &done, &why))
        return command_fail(EXIT_USAGE, &why);
    return run_report(&wanted, given, db, &done);
}

int command_run(const arguments *given)
{
    return measure(given, SITTING_RUN);
}

int command_tune(const arguments *given)
{
    return measure(given, SITTING_TUNE);
}

int command_bisect(const arguments *given)
{
    return measure(given, SITTING_BISECT);
}
