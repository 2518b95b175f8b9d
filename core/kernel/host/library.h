/* A plugin's shared object. Loading runs its code, so only a worker does that. */
#ifndef HOST_LIBRARY_H
#define HOST_LIBRARY_H

#include "base/failure.h"
#include "host/hooks.h"

bool library_load(const char *path, hook_tables *tables, failure *why);
/* As plugin_description() gives it, or NULL if the tables are faulty. */
json_t *library_describe(const hook_tables *tables, failure *why);
/* {name, unit, better, help}, and a member for each flag. */
json_t *library_describe_metric(const bfw_plugin *table, const bfw_metric *metric);

#endif
