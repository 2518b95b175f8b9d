/* The stopping rules: which members of a contest still need rounds. */
#ifndef SCHEDULE_DEMAND_H
#define SCHEDULE_DEMAND_H

#include "run/sitting.h"

typedef enum outlook {
    OUTLOOK_NOW,
    OUTLOOK_PREPARED,  /* as if preparing had gone well for all that wait for it */
    OUTLOOK_ELSEWHERE, /* the same, on another machine's runs: what it skipped stays skipped */
} outlook;

/* Cases that run in shared rounds. */
typedef struct contest {
    subject **members;
    size_t count;
    bool compared; /* the others are compared with the first */
    measure_settings measure;
    double gate_margin; /* NaN without a gate */
    /* A gate shares alpha with the rest of the campaign: rows known there, and groups not yet seen.
     */
    size_t other_rows, unseen_groups;
    size_t deciding_rows; /* set by the rules */
    outlook outlook;
} contest;

typedef struct tally {
    size_t own_rounds, shared_rounds;
    double spent_s;
    bool returning, decided;
} tally;

typedef struct demand {
    sitting *in;
    contest *rules;
    tally *tallies;
    size_t judged_at; /* the rounds had when verdicts were last worked out */
    double began, judged_when;
    int64_t last_round;
} demand;

/* Whether it may run at all: it is ready, has not left, and is not a settled oom or timeout. */
bool demand_is_available(const demand *state, const subject *member);

/* Counts what the members' takes hold. */
void demand_open(demand *out, sitting *in, contest *rules);
/* Fills `players` with the members of the next round, and returns their number. */
size_t demand_next(demand *state, subject **players);
void demand_count_round(demand *state, const char *round_id);
void demand_free(demand *state);

#endif
