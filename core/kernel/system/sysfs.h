/* The files in which Linux describes the machine. */
#ifndef SYSTEM_SYSFS_H
#define SYSTEM_SYSFS_H

#include "base/value.h"

/* Reads a file of /proc or /sys, from below $BFW_SYSROOT if that is set and has it. */
char *sysfs_read(const char *format, ...) PRINTF_LIKE(1);
json_t *sysfs_list(const char *format, ...) PRINTF_LIKE(1);
/* The rest of the first line that starts with `name`, after blanks, ":" or "=". */
char *sysfs_field(const char *text, const char *name);

#endif
