/* The cases of a confirmation, each with its fresh runs, and what those say of two of them. */
#ifndef SEARCH_FINALISTS_H
#define SEARCH_FINALISTS_H

#include "judge/pairing.h"
#include "search/tuning.h"

typedef struct finalist {
    case_state *state;
    take fresh;
    series_set figures; /* of the fresh runs */
    size_t rounds;
    compliance limits;
    bool rival;     /* it is compared with the pick */
    bool contender; /* the search has ranked it, so it may win */
    bool for_front; /* it is on the front until a verdict says otherwise */
    bool out;       /* it has failed, or has proved to be outside the limits */
    bool wanted;    /* for the next round */
} finalist;

typedef struct lineup {
    tuning *search;
    finalist **all;
    size_t count;
} lineup;

enum { MOST_LIMIT_ROUNDS = 10 };

#define EACH_FINALIST(name, of)                                                                    \
    for (finalist **name##_at = (of)->all, *name;                                                  \
         name##_at && name##_at < (of)->all + (of)->count && ((name) = *name##_at); name##_at++)

/* The case's finalist, which is made if there is none. */
finalist *lineup_enter(lineup *final, case_state *state);
/* Reads a finalist's runs again, after a round. */
void lineup_update(lineup *final, finalist *one);
void lineup_free(lineup *final);
player finalist_player(finalist *one);

/* `b` against `a` on a metric, where `sharing` such pairs share the confidence. */
comparison_list lineup_compare(const lineup *final, const finalist *a, const finalist *b,
                               const char *metric, size_t sharing);
/* After so many rounds without a verdict, two cases are too close for more to be worth it. */
size_t lineup_patience(const comparison *pair);

#endif
