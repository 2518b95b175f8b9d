/* Slurm's commands. Their own messages go straight to standard error. */
#pragma once

#include "submission.h"

/* Prints the sbatch commands, as comments, with their scripts. */
void slurm_print_jobs(FILE *out, const struct submission *submission);

/* Submits both saved scripts or neither. Prints the remedy when it returns false. */
bool slurm_submit(struct submission *submission);

/* Lists the submission's jobs that Slurm remembers, a line for each task or job:
 * "ID|STATE|NODES|REASON". The caller frees it. NULL if squeue fails. */
char *slurm_list_jobs(const struct submission *submission);
