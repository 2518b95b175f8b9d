/* The comparisons of a campaign that `bfw run` made: each group's variants against its baseline. */
#ifndef REPORT_GROUPS_H
#define REPORT_GROUPS_H

#include "judge/group.h"
#include "report/findings.h"

typedef struct judged_group {
    size_t *members, count; /* positions in the campaign, the baseline first */
    comparison_list pairs;  /* numbered as report.cases will be */
} judged_group;

typedef struct judged_groups {
    judged_group *items;
    size_t count;
    group_rules rules;
} judged_groups;

judged_groups groups_judge(const section *part, double gate_margin);
/* Once the cases are reported: adds the comparisons, their notes and the gate. */
void groups_report(const section *part, const judged_groups *groups);
void groups_free(judged_groups *groups);

#endif
