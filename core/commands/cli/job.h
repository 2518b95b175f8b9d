/* What the commands that take -c share: the checked plan, its store and its reports. */
#ifndef CLI_JOB_H
#define CLI_JOB_H

#include "cli/publish.h"
#include "report/loading.h"
#include "run/sitting.h"

typedef struct job {
    plan plan;
    outputs reports;
    bool has_default_report; /* and no other */
    const char *store_path, *bundle_path;
    json_t *over;
    sitting_options options;
    bool strict; /* a case that cannot be described ends it before anything runs */
} job;

/* *out is to be freed whatever the result. */
bool job_read(job *out, const arguments *given, sitting_kind kind, failure *why);
/* The same for a configuration's text, in place of -c. `name` stands for its file. */
bool job_read_text(job *out, const arguments *given, sitting_kind kind, const char *name,
                   const char *text, failure *why);
void job_free(job *wanted);
#define AUTO_JOB CLEANUP(job_free)

/* Reports the selected cases of the campaign around that sitting, and bundles it if asked.
 * The exit code reflects the results only if they are `judged`. */
int job_report(const job *wanted, const arguments *given, store *db, const json_t *around,
               const json_t *notes, bool judged);
/* Writes the reports and the bundle. Returns an exit code, which ignores what the results say. */
int job_publish(const job *wanted, const arguments *given, store *db, result_set *results);
/* The shipped example of this name, or NULL. */
char *job_find_example(const char *name);
json_t *job_example_names(void);

#endif
