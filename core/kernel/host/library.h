/* A plugin's shared object. Loading runs its code, so only a worker does that. */
#ifndef HOST_LIBRARY_H
#define HOST_LIBRARY_H

#include "base/failure.h"
#include "base/value.h"

#include <bfw/plugin.h>

/* Fills *table, with zeros for what an older plugin lacks. */
bool library_load(const char *path, bfw_plugin *table, failure *why);
/* {name, version, help, hooks, params, metrics, inherit, tools}, or NULL if the table is faulty. */
json_t *library_describe(const bfw_plugin *table, failure *why);
/* {name, unit, better, help} */
json_t *library_describe_metric(const bfw_metric *metric);
/* "higher", "lower" or NULL. */
const char *library_direction(uint64_t better);

#endif
