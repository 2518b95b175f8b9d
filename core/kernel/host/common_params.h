#ifndef HOST_COMMON_PARAMS_H
#define HOST_COMMON_PARAMS_H

#include "base/value.h"

/* The schema of the parameters that every runner takes. */
const json_t *common_params(void);

#endif
