/* Deciding when a worker has to be killed. */
#ifndef HOST_WATCHDOG_H
#define HOST_WATCHDOG_H

#include "host/channel.h"

#define WATCHDOG_TICK_S 0.1

/* Time is added up in ticks, so that a paused bfw does not take its worker for hung. */
typedef struct watchdog {
    double timeout_s;  /* for the plugin's own code; 0 for none */
    double patience_s; /* for everything, commands included; 0 for none */
    unsigned beats;
    double checked_at, waited_s, silent_s, own_s, unwanted_s;
} watchdog;

/* The status with which the worker has to be killed, or BFW_OK. */
int watchdog_check(watchdog *dog, const pulse *signs);
/* "crashed with signal 11 (Segmentation fault)". `killed_as` is BFW_OK if it died by itself. */
char *watchdog_explain(const watchdog *dog, int killed_as, int wait_status);

#endif
