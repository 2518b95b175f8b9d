/* The figures that the user's patterns pick out of the output. */
#ifndef PROGRAM_METRICS_H
#define PROGRAM_METRICS_H

#include "program/numbers.h"
#include "program/program.h"
#include "program/wording.h"

typedef struct {
    const bfw_host *host;
    size_t count;
    struct user_metric *list;
    numbers numbers;
    wording wording;
    bfw_value *warned;   /* the warnings given, as keys */
    bfw_value *tallies;  /* by labels as JSON: a map of metrics to their tallies */
    bfw_value *faults;   /* by metric: why its first bad line cannot be read */
    bfw_value *wordings; /* of the lines that counted, by metric and labels */
} metrics;

metrics metrics_start(const bfw_host *);
void metrics_free(metrics *);
/* Takes constant memory for each set of labels, however often it is printed. */
void metrics_line(metrics *, const char *printed);
/* A line arrives without its end, so only the whole output shows which were drawn over. */
void metrics_find_redrawn(const metrics *, const bfw_process *);
program_finding metrics_judge(const metrics *);
/* One record for each set of labels; none if a figure could not be read. */
int32_t metrics_record(const metrics *);

#endif
