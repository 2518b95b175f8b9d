/* The parameters that say which server to measure. */
#ifndef OPENAI_SERVER_PARAMS_H
#define OPENAI_SERVER_PARAMS_H

#include "serving/serving.h"

#define PORT_MARK "{port}"

int32_t params_check(const bfw_host *);

/* With `command`, its `url` is still NULL. */
serving_server params_server(const bfw_host *);

/* `command` and then `args`. */
const bfw_value *params_command(const bfw_host *);

#endif
