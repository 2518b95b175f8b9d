/* measure.probes: the probes that sample beside every run. */
#ifndef PLAN_PROBE_LIST_H
#define PLAN_PROBE_LIST_H

#include "host/call.h"
#include "plan/config.h"

typedef struct planned_probe {
    plugin *plugin;
    json_t *params;
} planned_probe;

typedef struct probe_list {
    planned_probe *items;
    size_t count;
} probe_list;

/* `setting` is "auto", "none" or a list. *out is to be freed whatever the result. */
bool probe_list_read(probe_list *out, const json_t *setting, const config *file, failure *why);
/* The description of a metric that these probes may give, or NULL. */
const json_t *probe_list_metric(const probe_list *probes, const char *name);
void probe_list_add_names(const probe_list *probes, json_t *names);
void probe_list_free(probe_list *probes);

#endif
