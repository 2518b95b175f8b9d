/* A hook's command, with the case's environment, directory and prefix applied. */
#ifndef HOST_LAUNCH_H
#define HOST_LAUNCH_H

#include "host/services.h"
#include "system/process.h"

typedef struct launch {
    const bfw_host *host;
    bfw_command command;
    json_t *words, *variables, *cleanup;
    const char **argv, **cleanup_argv;
    char *directory;
    process *running;
    double began_s;
    bool in_container;
} launch;

/* NULL, with a fault recorded, for a command that a hook must not give. With `limited`, the keeper
 * ends it once measure.timeout is used up. */
launch *launch_start(const bfw_host *host, const bfw_command *given, bool limited);
/* Waits for its end, logs it, and frees it; NULL counts as a command that could not start. Returns
 * its status, with a reason recorded. */
int32_t launch_finish(launch *started, const bfw_process **out);
/* Logs the time since it began, or since the last call, as a command of its own. */
void launch_log_turn(launch *started);

#endif
