/* One `bfw submit`: the checked campaign and its folder, STORE.jobs/NAME/NUMBER. */
#pragma once

#include "options.h"

#include <time.h>

/* Paths are absolute. */
struct submission {
    const struct options *options;
    const char *bfw;
    char *directory; /* where the user stands, and relative paths start */
    char *store;
    char *name;    /* the campaign's, made safe as the name of a file or a job */
    char *history; /* holds the folders of all the campaign's submissions */
    char *folder;
    long tasks;
    struct timespec time;
    long array_job, merge_job; /* 0 until submitted */
    char *cluster;             /* NULL unless sbatch names one */
};

/* Checks the configuration and chooses a folder, without writing anything. Returns an exit code.
 * Free the submission either way. */
int submission_prepare(struct submission *submission, const struct options *options);
void submission_free(struct submission *submission);

/* Prints what is wrong when it returns false. */
bool submission_create_folder(struct submission *submission);
void submission_remove_folder(const struct submission *submission);
