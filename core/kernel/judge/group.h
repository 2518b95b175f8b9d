/* The one place where comparisons get their share of alpha, and their verdicts. The scheduler, the
 * reports and the gate all come here, so bfw stops on no verdict that it would not report. */
#ifndef JUDGE_GROUP_H
#define JUDGE_GROUP_H

#include "judge/pairing.h"

#define DEFAULT_MARGIN 0.02
#define DEFAULT_ALPHA 0.05

typedef struct group_rules {
    double alpha, margin;
    double gate_margin; /* NaN without a gate */
    size_t other_rows;  /* comparisons of the group that are not in the list */
    size_t gate_rows; /* the deciding ones of the whole campaign, among which a gate shares alpha */
    bool automatic, has_budget;
    size_t most_rounds; /* measure.rounds, or else measure.max_rounds; 0 if unknown */
    bool ignores_carry_over;
    /* For comparisons that are not paired: how much a log figure moves between sittings. */
    double drift, drift_df;
} group_rules;

/* From the settings that are stored with a sitting or a take; NULL gives the defaults. */
group_rules group_rules_read(const json_t *settings, double gate_margin);
void judge_group(comparison_list *pairs, const group_rules *rules);

#endif
