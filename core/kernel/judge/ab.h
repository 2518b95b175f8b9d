/* An A/B comparison over paired rounds, as a pure function.
 * docs/internals/method.md has the method. */
#ifndef JUDGE_AB_H
#define JUDGE_AB_H

#include "judge/stats.h"

typedef struct round_pair {
    double a, b; /* positive figures */
    bool b_first;
    int exposure;  /* [B ran right after A] + [A after B] - [A after A] - [B after B] */
    bool balanced; /* the round's first run came right after a run of the same variant */
} round_pair;

typedef struct ab_rules {
    double step, alpha, margin;
    bool lower_is_better;
    bool wide_gaps, may_be_cold, checks_carry_over; /* the steps that release 1.0 did not have */
} ab_rules;

typedef struct ab_result {
    interval speedup;
    bool cold;       /* the first round was left out */
    bool carry_over; /* only the balanced rounds count, and further ones need a lead-in */
} ab_result;

ab_result ab_judge(const round_pair *rounds, size_t count, const ab_rules *rules);
/* Whether a round is among those that gave the result. */
bool ab_counts(const ab_result *result, const round_pair *rounds, size_t index);

#endif
