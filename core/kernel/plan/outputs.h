/* The reports that are asked for, checked before anything runs. */
#ifndef PLAN_OUTPUTS_H
#define PLAN_OUTPUTS_H

#include "host/call.h"
#include "plan/plan.h"

typedef struct output {
    plugin *reporter;
    char *path; /* NULL for standard output */
    json_t *options;
    bool reads_data; /* the table for spreadsheets, which is costly to make */
    bool shows_notes;
} output;

/* Starts zeroed. */
typedef struct outputs {
    output *items;
    size_t count;
} outputs;

/* "REPORTER[,OPTION=VALUE]..." */
bool outputs_add_flag(outputs *list, const char *flag, failure *why);
/* The configuration's `reports`. Those with a path are checked but left out unless `with_files`. */
bool outputs_add_configured(outputs *list, const plan *whole, bool with_files, failure *why);
/* Refuses a report that would overwrite `path`. */
bool outputs_spare(const outputs *list, const char *path, const char *what, failure *why);
void outputs_free(outputs *list);

#endif
