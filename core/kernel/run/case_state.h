/* A case, or a setup, on this machine and in this sitting. */
#ifndef RUN_CASE_STATE_H
#define RUN_CASE_STATE_H

#include "plan/plan.h"
#include "store/runs.h"

typedef enum take_kind { TAKE_RUN, TAKE_RACE, TAKE_CONFIRMATION, TAKE_BISECT } take_kind;

/* The stored runs that a case continues. */
typedef struct take {
    take_kind kind;
    identifier scope; /* which race or bisection */
    identifier id;
    json_t *row; /* NULL until it is in the store */
    run_list runs;
    /* Why bfw cannot vouch that its runs are of the case as it is now. No run may join it then. */
    char *stale;     /* what has changed, where --keep-stale has kept it */
    char *unchecked; /* the parts of the fingerprint that release 1.0 did not store */
} take;

typedef struct case_state {
    const bench_case *planned; /* a setup has its group's leader here */
    const recipe *recipe;
    size_t index; /* in the plan */
    bool is_setup, described, prepared;
    int status; /* of describing and preparing it */
    char *reason;
    identifier log_run;
    json_t *params, *context, *build, *environment;
    json_t *fingerprint, *watched, *command, *details, *warnings;
    json_t *unseen; /* the interpreters behind which its fingerprint cannot look */
    take take;      /* the one that reports show */
    size_t warmups, runs_made, failures_in_a_row;
    bool left, finished;
} case_state;

/* A case, and the take that its runs go to. */
typedef struct player {
    case_state *state;
    take *take;
} player;

player player_of(case_state *state);
/* Whether it is ready, and has not dropped out. */
bool case_is_in(const case_state *state);
void case_set_status(case_state *state, int status, const char *reason);
void case_state_free(case_state *state);

const char *take_kind_name(take_kind kind);
/* Leaves it empty, but of the same kind and scope. */
void take_clear(take *own);

#endif
