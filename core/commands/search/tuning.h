/* One search of `bfw tune`: what its stages share, its time, and the finding that they write. */
#ifndef SEARCH_TUNING_H
#define SEARCH_TUNING_H

#include "run/sitting.h"
#include "search/case_space.h"
#include "search/reading.h"

typedef struct tuning {
    sitting *in;
    goal aim;
    player *members; /* a member's place here is its point of `grid` */
    size_t count;
    case_space grid;
    steering guide; /* empty in a race */
    bool raced;
    bool restarted; /* by --retry, so that the earlier confirmation goes too */
    identifier scope;
    player *ranked; /* what the search leaves to the confirmation, best first */
    size_t ranked_count;
    const json_t *earlier; /* the stored finding, or NULL */
    json_t *finding;
    double budget_s, spent_s, charged_at_s; /* the first is 0 for none */
    double running_s;                       /* the part of `spent_s` that went on runs */
    size_t runs;
} tuning;

/* Goes on from the time that the earlier finding had spent. */
void tuning_continue(tuning *search);
/* Adds the time since the last call to what has been spent. No runs: it went on preparing. */
void tuning_charge(tuning *search, size_t runs);
/* Whether so many runs fit in the budget, with time left for a confirmation if `searching`. If
 * not, the finding says so. */
bool tuning_has_time(tuning *search, size_t runs, bool searching);
bool tuning_publish(tuning *search, failure *why);

/* What no run has used yet may be cold: a model, an engine, or whatever else a fingerprint names.
 * Adds the case's parts to `warm`. */
bool tuning_brings_something_cold(const case_state *state, json_t *warm);

/* Checks a case against the limits, and keeps what it misses in the finding. */
compliance tuning_check_limits(tuning *search, const case_state *state, const series_set *figures);
/* Whether it misses them by more than noise could explain. */
bool tuning_rules_out(compliance found);

#endif
