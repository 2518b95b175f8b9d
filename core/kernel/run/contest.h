/* Cases that run in shared rounds, and the count of what they have had. */
#ifndef RUN_CONTEST_H
#define RUN_CONTEST_H

#include "judge/group.h"
#include "judge/stopping.h"
#include "run/sitting.h"

typedef struct contest {
    sitting *in;
    player *players;
    size_t count;
    bool compared; /* the others are compared with the first */
    measure_settings measure;
    double gate_margin; /* NaN without a gate */
    /* A gate shares alpha with the rest of the campaign: rows known there, and groups not yet seen.
     */
    size_t other_rows, unseen_groups;
    bool ignores_carry_over;
} contest;

/* With the plan's settings, and no gate. It borrows `players`. */
contest contest_of(sitting *in, player *players, size_t count, bool compared);
/* How its comparisons are judged. */
group_rules contest_rules(const contest *game);

typedef enum assumption {
    ASSUME_NOTHING,
    ASSUME_PREPARED,  /* as if preparing had gone well for all that wait for it */
    ASSUME_ELSEWHERE, /* the same, on another machine's runs: what it skipped stays skipped */
} assumption;

typedef struct scoreboard {
    const contest *game;
    assumption assumed;
    standing *standings;
    double *earlier_s; /* of the budget, by player: what other sittings spent */
    size_t *wanted;    /* rounds, by player, as of scoreboard_next() */
    size_t deciding_rows;
    bool wants_lead_in;
    int64_t last_round;
    double began_s; /* 0 until this sitting's first round has ended */
    size_t judged_at;
    double judged_s;
    char *verdicts; /* so far, for the display */
} scoreboard;

/* Counts what the takes hold. None of these change anything but the board. */
scoreboard scoreboard_open(const contest *game, assumption assumed);
/* Fills `next`, unless that is NULL, with the players of the next round. Returns their number. */
size_t scoreboard_next(scoreboard *board, player *next);
void scoreboard_count_round(scoreboard *board, identifier round_id);
/* When the first of the players' budgets ends, on the steady clock; 0 for never. */
double scoreboard_deadline(const scoreboard *board);
void scoreboard_free(scoreboard *board);
#define AUTO_BOARD CLEANUP(scoreboard_free)

/* Tells the progress what the board expects. */
void scoreboard_show(const scoreboard *board);

#endif
