/* bfw-submit runs a campaign on Slurm, through nothing but bfw's command line. */
#include "script.h"
#include "slurm.h"
#include "wait.h"

#include <err.h>
#include <errno.h>
#include <stdlib.h>

static void announce(const struct submission *submission)
{
    warnx("submitted job array %ld (%ld task%s) and merge job %ld; \"scancel %ld\" stops the tasks "
          "and still reports",
          submission->array_job, submission->tasks, submission->tasks == 1 ? "" : "s",
          submission->merge_job, submission->array_job);
    if (submission->options->wait)
        warnx("logs are in %s; Ctrl-C ends the waiting, not the jobs", submission->folder);
    else
        warnx("logs and report.txt will be in %s, which the nodes must be able to write",
              submission->folder);
}

static int submit(struct submission *submission)
{
    const struct options *options = submission->options;
    if (options->dry_run) {
        slurm_print_jobs(stdout, submission);
        return EXIT_SUCCESS;
    }
    if (!submission_create_folder(submission))
        return EXIT_USAGE;
    if (!script_save(submission, SCRIPT_TASK) || !script_save(submission, SCRIPT_MERGE) ||
        !slurm_submit(submission)) {
        submission_remove_folder(submission);
        return EXIT_USAGE;
    }
    if (!options->quiet)
        announce(submission);
    if (options->wait)
        return wait_for_campaign(submission);
    printf("%ld %ld\n", submission->array_job, submission->merge_job);
    return EXIT_SUCCESS;
}

static int run(const struct options *options)
{
    if (options->help) {
        options_print_help();
        return EXIT_SUCCESS;
    }
    struct submission submission;
    int code = submission_prepare(&submission, options);
    if (code == EXIT_SUCCESS)
        code = submit(&submission);
    submission_free(&submission);
    return code;
}

int main(int argc, char **argv)
{
    static char name[] = "bfw submit";
    argv[0] = program_invocation_short_name = name;

    struct options options = {0};
    int code = options_parse(&options, argc, argv) ? run(&options) : EXIT_USAGE;
    options_free(&options);
    if (fflush(stdout) || ferror(stdout)) {
        warn("cannot write to standard output");
        return code ? code : EXIT_FAILURE;
    }
    return code;
}
