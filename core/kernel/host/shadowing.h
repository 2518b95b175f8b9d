/* Warning a case whose program or library is hidden by another of the same name. */
#ifndef HOST_SHADOWING_H
#define HOST_SHADOWING_H

#include "system/programs.h"

#include <bfw/plugin.h>

/* For the case of the current hook. */
void shadowing_warn(const bfw_host *host, const program_files *files, const program_place *place);

#endif
