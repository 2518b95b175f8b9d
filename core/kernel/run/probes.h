/* The probes of a sitting, each in its own worker. A probe's fault costs only its own figures. */
#ifndef RUN_PROBES_H
#define RUN_PROBES_H

#include "plan/plan.h"
#include "store/runs.h"

typedef struct probes probes;

probes *probes_start(const plan *whole);
/* With `exactly`, even a very short run gets readings of its own. */
void probes_before_run(probes *all, bool exactly);
/* Adds their figures to the run's records, and their warnings to the run. */
void probes_after_run(probes *all, run *ended, const process_logs *processes);
void probes_stop(probes *all);

#endif
