/* The ways in which a command misses the build of its ref, so that every ref runs the same code. */
#ifndef HOST_BYPASS_H
#define HOST_BYPASS_H

#include "host/services.h"
#include "system/programs.h"

/* `build` is that of the hook's context, and is ready. */
void bypass_warn(const bfw_host *host, const program_files *files, const program_place *place,
                 const json_t *build);

#endif
