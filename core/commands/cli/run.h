/* Measuring a job: what the commands that take a file share with the one-line forms. */
#ifndef CLI_RUN_H
#define CLI_RUN_H

#include "cli/job.h"

typedef struct measured {
    json_t *sitting; /* its row, with its `definitions` */
    json_t *notes;   /* for the report */
    bool finished;
} measured;

/* What the job's kind of sitting asks of the plan. */
bool run_check(const job *wanted, failure *why);
store *run_open_store(const char *path, failure *why);
/* False only where nothing has run. A later failure is printed, and leaves it not `finished`. */
bool run_measure(const job *wanted, store *db, measured *out, failure *why);
/* Returns the exit code. */
int run_report(const job *wanted, const arguments *given, store *db, const measured *done);
void measured_free(measured *done);

#endif
