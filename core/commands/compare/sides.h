/* Which two values `bfw compare` compares. */
#ifndef COMPARE_SIDES_H
#define COMPARE_SIDES_H

#include "compare/checkout.h"
#include "compare/observations.h"

enum { BASELINE, VARIANT, SIDES };

/* Starts zeroed. */
typedef struct sides {
    json_t *values[SIDES]; /* lists: one commit may be spelt with hashes of several lengths */
    char *names[SIDES];
    bool in_order; /* as in `bfw compare old new`, which says more than when each was measured */
    bool named_baseline;
    bool guessed;   /* bfw chose the compared commit */
    bool backwards; /* it chose both, and the compared commit is older history of the baseline */
} sides;

/* From [{revision, time}]. `typed` holds what -b and -c gave, or NULL. */
bool sides_of_revisions(sides *out, const json_t *revisions, checkout *here,
                        const char *const typed[SIDES], bool own_names, failure *why);
bool sides_of_column(sides *out, const observations *list, const char *column,
                     const char *const typed[SIDES], failure *why);
/* Where a campaign compares the two revisions, gives them its order. */
void sides_follow_campaign(sides *chosen, const observations *list);
void sides_free(sides *chosen);

#endif
