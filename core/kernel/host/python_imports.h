/* The ways in which Python imports the checkout's code in place of a build's. */
#ifndef HOST_PYTHON_IMPORTS_H
#define HOST_PYTHON_IMPORTS_H

#include "host/services.h"
#include "system/programs.h"

/* `top` is the checkout, or NULL if its working tree was asked for. `root` is the build. */
void python_imports_warn(const bfw_host *host, const program_files *files,
                         const program_place *place, const char *top, const char *root);

#endif
