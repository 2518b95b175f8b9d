#include "slurm.h"

#include "kit/text.h"
#include "script.h"

#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void add_cluster(struct words *command, const struct submission *submission)
{
    if (submission->cluster)
        words_add(command, "--clusters=%s", submission->cluster);
}

/* `after` is a list of job ids with colons between them, or NULL. */
static struct words sbatch_command(const struct submission *submission, enum script script,
                                   const char *after)
{
    struct words command = {0};
    words_add(&command, "sbatch");
    words_add(&command, "--parsable");
    /* squeue shows this, which is how a later submission knows the campaign's jobs. */
    words_add(&command, "--chdir=%s", submission->folder);
    AUTO_TEXT log = script_log_pattern(submission, script);
    words_add(&command, "--output=%s", log);
    words_extend(&command, &submission->options->sbatch);
    if (script == SCRIPT_MERGE)
        words_extend(&command, &submission->options->merge_sbatch);
    add_cluster(&command, submission);
    if (after)
        words_add(&command, "--dependency=afterany:%s", after);
    AUTO_TEXT path = script_path(submission, script);
    words_add(&command, "%s", path);
    return command;
}

void slurm_print_jobs(FILE *out, const struct submission *submission)
{
    for (enum script script = SCRIPT_TASK; script <= SCRIPT_MERGE; script++) {
        AUTO_WORDS command =
            sbatch_command(submission, script, script == SCRIPT_MERGE ? "ARRAY_JOB" : NULL);
        script_print(out, submission, script);
        fputs("\n# Submitted by: ", out);
        words_quote(out, &command);
        fputs(script == SCRIPT_TASK ? "\n\n" : "\n", out);
    }
}

/* Returns the job's id, or 0. */
static long sbatch(struct submission *submission, enum script script, const char *after)
{
    AUTO_WORDS command = sbatch_command(submission, script, after);
    AUTO_TEXT output = NULL;
    int code = words_run(&command, &output);
    if (code < 0) {
        warnx("cannot run sbatch (%s): submit from a login node of a Slurm cluster, or split the "
              "campaign with \"bfw run --shard I/N\"",
              strerror(errno));
        return 0;
    }
    /* A site's wrapper may print lines of its own before "ID" or "ID;CLUSTER". */
    for (char *rest = output, *line; !code && (line = strsep(&rest, "\n"));) {
        char *end;
        long job = strtol(line, &end, 10);
        if (job <= 0 || (*end && *end != ';'))
            continue;
        if (*end && !submission->cluster)
            submission->cluster = text_format("%s", end + 1);
        return job;
    }
    fputs(output, stderr);
    if (script == SCRIPT_TASK)
        warnx("sbatch refused the job array: give what it asks for after \"--\", as in "
              "\"-- --partition=NAME --time=4:00:00\" (sinfo lists partitions and their limits)");
    else
        warnx("sbatch refused the merge job: give what it asks for with --merge-arg");
    return 0;
}

static char *squeue(const struct submission *submission, const struct words *arguments)
{
    /* The user's own filters would hide our jobs. */
    static const char *const filters[] = {"SQUEUE_ACCOUNT",   "SQUEUE_LICENSES", "SQUEUE_NAMES",
                                          "SQUEUE_PARTITION", "SQUEUE_QOS",      "SQUEUE_STATES"};
    for (size_t i = 0; i < LENGTH(filters); i++)
        unsetenv(filters[i]);
    AUTO_WORDS command = {0};
    words_add(&command, "squeue");
    words_add(&command, "--noheader");
    words_add(&command, "--all");
    words_add(&command, "--sort=i");
    words_add(&command, "--user=%u", getuid());
    add_cluster(&command, submission);
    words_extend(&command, arguments);
    AUTO_TEXT output = NULL;
    return words_run(&command, &output) == 0 ? text_format("%s", output) : NULL;
}

char *slurm_list_jobs(const struct submission *submission)
{
    AUTO_WORDS arguments = {0};
    words_add(&arguments, "--jobs=%ld,%ld", submission->array_job, submission->merge_job);
    words_add(&arguments, "--array");
    words_add(&arguments, "--states=all");
    words_add(&arguments, "--format=%%i|%%T|%%N|%%r");
    return squeue(submission, &arguments);
}

/* The campaign's jobs that are still in the queue, as "ID:ID", or NULL. */
static char *find_earlier_jobs(const struct submission *submission)
{
    AUTO_WORDS arguments = {0};
    words_add(&arguments, "--format=%%F %%Z");
    AUTO_TEXT output = squeue(submission, &arguments);
    AUTO_TEXT prefix = text_format(" %s/", submission->history);
    char *jobs = NULL;
    long previous = 0;
    for (char *rest = output, *line; (line = strsep(&rest, "\n"));) {
        char *directory;
        long job = strtol(line, &directory, 10);
        if (job == previous || !text_begins(directory, prefix))
            continue;
        AUTO_TEXT others = jobs;
        jobs = others ? text_format("%s:%ld", others, job) : text_format("%ld", job);
        previous = job;
    }
    return jobs;
}

static void cancel_array(const struct submission *submission)
{
    AUTO_WORDS command = {0};
    words_add(&command, "scancel");
    add_cluster(&command, submission);
    words_add(&command, "%ld", submission->array_job);
    AUTO_TEXT output = NULL;
    if (words_run(&command, &output))
        warnx("job %ld is still in the queue: cancel it with scancel", submission->array_job);
}

bool slurm_submit(struct submission *submission)
{
    /* These would outrank the scripts' directives, or hold sbatch until the array ends. */
    unsetenv("SBATCH_ARRAY_INX");
    unsetenv("SBATCH_WAIT");

    /* Two submissions side by side would both measure what is missing. */
    bool user_orders = options_include(&submission->options->sbatch, "--dependency", 'd');
    AUTO_TEXT earlier = user_orders ? NULL : find_earlier_jobs(submission);
    submission->array_job = sbatch(submission, SCRIPT_TASK, earlier);
    if (!submission->array_job)
        return false;
    AUTO_TEXT array = text_format("%ld", submission->array_job);
    submission->merge_job = sbatch(submission, SCRIPT_MERGE, array);
    if (!submission->merge_job) {
        cancel_array(submission);
        return false;
    }
    if (earlier && !submission->options->quiet)
        warnx("this campaign is already in the queue (%s); the new tasks start after it", earlier);
    return true;
}
