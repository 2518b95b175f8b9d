/* The two job scripts: Slurm's directives, the submission as shell variables, then common.sh and
 * task.sh or merge.sh. */
#pragma once

#include "submission.h"

enum script { SCRIPT_TASK, SCRIPT_MERGE };

void script_print(FILE *out, const struct submission *submission, enum script script);

/* Where the script is saved. The caller frees it. */
char *script_path(const struct submission *submission, enum script script);

/* The job's log, as sbatch's --output spells it. The caller frees it. */
char *script_log_pattern(const struct submission *submission, enum script script);

/* Prints what is wrong when it returns false. */
bool script_save(const struct submission *submission, enum script script);
