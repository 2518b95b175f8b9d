/* The stopping rules, as pure functions: how many more rounds each case of a group needs. */
#ifndef JUDGE_STOPPING_H
#define JUDGE_STOPPING_H

#include "judge/pairing.h"

typedef struct stopping_rules {
    size_t rounds; /* 0 for "auto" */
    size_t max_rounds;
    double budget_s; /* 0 for none */
    bool compared;   /* the others are compared with the first */
} stopping_rules;

/* Where one case stands. */
typedef struct standing {
    bool available; /* it can run at all */
    bool returning; /* it dropped out last time, and gets another try */
    bool decided;
    size_t own_rounds, shared_rounds; /* the second: together with the first case */
    double spent_s;
} standing;

/* Whether a case's rounds count only where they are shared. */
bool stopping_is_paired(const stopping_rules *rules, const standing *cases, size_t count,
                        size_t index);
/* Under "auto" these are guesses, and only 0 is certain. */
void stopping_rounds_wanted(const stopping_rules *rules, const standing *cases, size_t count,
                            size_t *wanted);

/* Whether the judged comparisons of `variant` leave nothing open. `precision` is 0 for none. */
bool stopping_is_decided(const comparison_list *pairs, size_t variant, size_t shared_rounds,
                         double precision);
/* For a case that is compared with nothing: it has the asked precision, or a few rounds.
 * `figures` are those of its one metric. */
bool stopping_is_precise(const series_set *figures, const json_t *labels, size_t rounds,
                         double precision, double alpha);

#endif
