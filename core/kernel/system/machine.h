/* This machine's facts, in the shape that bfw/plugin.h gives. */
#ifndef SYSTEM_MACHINE_H
#define SYSTEM_MACHINE_H

#include "base/value.h"

/* Detected once. */
const json_t *machine_facts(void);
/* Fingerprint parts: "hardware", and "driver" if there is a GPU. */
const json_t *machine_fingerprint(void);
/* Physical cores and logical CPUs inside the affinity mask; these start no process. */
int machine_cores(void);
int machine_cpus(void);
/* The model and features of the CPU, which decide whether a native build runs. */
char *machine_cpu_kind(void);

#endif
