/* What a gate asks beyond speed: evidence about everything that it was to watch. */
#ifndef JUDGE_GATE_H
#define JUDGE_GATE_H

#include "judge/pairing.h"

typedef struct gate_side {
    int status;
    bool finished;
    const run_list *runs; /* warm-ups too */
    const series_set *figures;
} gate_side;

typedef struct gate_finding {
    gate result;
    const char *cause; /* it follows the variant's name; NULL where there is nothing to say */
} gate_finding;

/* `compared` says whether the two have a comparison. `labels` are compare.labels, or NULL. */
gate_finding gate_check_sides(const gate_side *baseline, const gate_side *variant,
                              const char *metric, const json_t *labels, bool compared);
/* For a case that is compared with nothing. */
gate_finding gate_check_alone(const gate_side *only);
/* Whether the variant has no figure at all for one of the baseline's deciding series. */
bool gate_lacks_a_series(const series_set *baseline, const series_set *variant, const char *metric,
                         const json_t *labels);
/* "test=tg128": the first value in `wanted` that no comparison has. `seen` lists their labels. */
char *gate_unseen_label(const json_t *wanted, const json_t *seen);

#endif
