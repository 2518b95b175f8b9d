/* One invocation of bfw on a plan: the state of each case, and what is written about it. */
#ifndef SCHEDULE_SITTING_H
#define SCHEDULE_SITTING_H

#include "plan/plan.h"
#include "store/runs.h"
#include "system/watch.h"

/* The stored runs that a case continues. */
typedef struct take {
    const char *kind; /* run, race, confirmation or bisect */
    identifier scope; /* which race or bisection */
    identifier id;
    json_t *row; /* NULL until it is in the store */
    run_list runs;
    char *stale; /* why it is stale, where --keep-stale has kept it */
} take;

/* A case, or a setup, on this machine. */
typedef struct subject {
    const recipe *recipe;
    size_t index; /* in the plan */
    bool is_setup, described, prepared;
    int status; /* of describing and preparing it */
    char *reason;
    identifier log_run;
    json_t *params, *context, *build, *environment;
    json_t *fingerprint, *watched, *command, *details, *warnings;
    take take;
    size_t warmups, failures_in_a_row;
    bool left, finished;
    size_t runs_left; /* expected */
    double typical_s;
} subject;

typedef struct progress {
    char *title, *verdicts;
    const char *stage;
    int64_t round;
    size_t done, left, left_unestimated;
    double left_estimated_s, measured_s;
    bool open_ended; /* `left` is a guess, since rounds stop at a verdict */
} progress;

typedef struct sitting_options {
    const char *kind; /* run, tune or bisect */
    bool fresh, retry, keep_stale, any_machine, shared;
    int64_t as_of;      /* --fresh and --retry concern only what is older; 0 for now */
    double gate_margin; /* NaN without --gate */
    const json_t *over; /* the axes of `tune --over` */
    void (*on_run)(const progress *state, const run *ended, const char *metric);
} sitting_options;

typedef struct sitting {
    const plan *plan;
    store *db; /* NULL where `plan` finds no store */
    sitting_options options;
    subject *subjects;
    bool *set_up; /* by group */
    json_t *row, *definitions;
    bool written;
    json_t *known_outcomes, *known_findings;
    watch watch;
    progress progress;
} sitting;

void sitting_open(sitting *out, const plan *in, store *db, sitting_options options);
void sitting_free(sitting *in);

/* These write only what differs from the store, so a resume with nothing to do writes nothing. */
bool sitting_publish_plan(sitting *in, failure *why);
bool sitting_publish(sitting *in, subject *const *members, size_t count, failure *why);
bool sitting_publish_finding(sitting *in, const json_t *slot, const json_t *finding, failure *why);
/* Commits a run, and appends it to the subject's take unless it is a setup's or a failed prepare.
 */
bool sitting_commit_run(sitting *in, subject *member, run *ended, const run_log *log, failure *why);

/* The state that reports show for a case; see entry.state. */
json_t *sitting_state_of(const sitting *in, const subject *member);
/* Updates the estimate of what is left. */
void sitting_expect(sitting *in, subject *member, size_t runs_left);
/* NaN while nothing says how long a run takes. */
double progress_seconds_left(const progress *state);
/* The selected subjects of a group, its leader first. */
subject **sitting_group(const sitting *in, size_t group, size_t *count);

#endif
