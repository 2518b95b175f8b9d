/* Signs that something else on the machine disturbed a run. */
#ifndef SYSTEM_WATCH_H
#define SYSTEM_WATCH_H

#include "base/value.h"

typedef struct watch_counters {
    double time, busy_s, own_s;
    int64_t swapped_pages;
} watch_counters;

/* Starts zeroed. Short runs share one window, since the kernel counts in steps of 10 ms. */
typedef struct watch {
    watch_counters start;
    double engine_cpu_s, slept_s, gpus_checked_at, last_run_at;
    int pauses;
    char *gpu_holders;
} watch;

void watch_before_run(watch *state);
/* Adds warnings, each with its remedy. `engine_cpu_s` is NaN where the engine ran out of sight,
 * as in a container. Returns why the run is no measurement at all, or NULL. */
const char *watch_after_run(watch *state, double engine_cpu_s, json_t *warnings);
void watch_free(watch *state);

#endif
