/* This machine's facts, in the shape given in docs/plugin-data.md. */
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

/* Reads a file of /proc or /sys, from below $BFW_SYSROOT if that is set and has it. */
char *machine_read(const char *format, ...) PRINTF_LIKE(1);
json_t *machine_list(const char *format, ...) PRINTF_LIKE(1);
/* The rest of the first line that starts with `name`, after blanks, ":" or "=". */
char *machine_field(const char *text, const char *name);

#endif
