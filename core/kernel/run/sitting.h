/* One invocation of bfw on a plan: the state of each case, and what is written about it. */
#ifndef RUN_SITTING_H
#define RUN_SITTING_H

#include "run/case_state.h"
#include "run/probes.h"
#include "run/progress.h"
#include "store/outcome.h"
#include "store/sittings.h"

/* How rounds are scheduled and judged. Release 1.0 stored no number. */
enum { SITTING_METHOD = 2 };

typedef struct sitting_options {
    sitting_kind kind;
    bool fresh, retry, keep_stale, any_machine, shared;
    int64_t as_of;      /* --fresh and --retry concern only what is older; 0 for now */
    double gate_margin; /* NaN without --gate */
    const json_t *over; /* the axes of `tune --over` */
    bool race;          /* `tune --race` */
} sitting_options;

typedef struct sitting {
    const plan *plan;
    store *db; /* NULL where `plan` finds no store */
    sitting_options options;
    progress *progress;
    case_state *cases;
    bool *set_up; /* by group */
    json_t *row, *definitions;
    bool written;
    json_t *known_outcomes, *known_findings;
    probes *probes;       /* NULL until the first run */
    identifier last_take; /* that of the newest run */
    double last_ended_s;  /* and when that ended, on the steady clock */
} sitting;

void sitting_open(sitting *out, const plan *whole, store *db, sitting_options options,
                  progress *shown);
void sitting_free(sitting *in);
/* Writes the sitting itself, once. Inside a transaction. */
void sitting_write(sitting *in);

/* These write only what differs from the store, so a resume with nothing to do writes nothing. */
bool sitting_publish_plan(sitting *in, failure *why);
bool sitting_publish(sitting *in, const player *players, size_t count, failure *why);
bool sitting_publish_finding(sitting *in, const json_t *slot, const json_t *finding, failure *why);

/* The newest outcome that the store has for this take, as stored; NULL for a new take. */
const json_t *sitting_stored_state(const sitting *in, player who);
outcome sitting_outcome(const sitting *in, player who);
/* The selected cases of a group, its leader first. */
player *sitting_group(const sitting *in, size_t group, size_t *count);

#endif
