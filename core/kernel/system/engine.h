/* Where the measured engine is now. The runner's worker says so, and the probes' workers ask. */
#ifndef SYSTEM_ENGINE_H
#define SYSTEM_ENGINE_H

#include "base/memory.h"

#include <sys/types.h>

/* Once, before any worker is forked. */
void engine_init(void);
/* `keeper` is 0 once the engine has ended. `container_id_file` is NULL for a native one. */
void engine_announce(pid_t keeper, const char *container_id_file);
/* Its processes, ending with 0. Valid until the next call. */
const int32_t *engine_processes(void);

#endif
