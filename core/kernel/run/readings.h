/* From the probes' readings to a run's figures. */
#ifndef RUN_READINGS_H
#define RUN_READINGS_H

#include "plan/probe_list.h"
#include "store/runs.h"

typedef struct readings {
    const probe_list *probes;
    /* For each probe {readings, notes, energy}, or null. A reading is [time, value]. */
    const json_t *gathered;
    const process_logs *processes;
    record_list *records;
    bool shares_process; /* the run was one turn of it */
    double began_s;      /* earlier readings are of other runs */
} readings;

/* A runner's own metric of the same name wins. */
void readings_add_figures(const readings *taken);
/* Says why a turn has none of this probe's sizes. It needs no readings, which a short turn lacks.
 */
void readings_note_sharing(const readings *taken, const plugin *probe);

#endif
