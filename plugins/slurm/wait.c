#include "wait.h"

#include "kit/text.h"
#include "script.h"
#include "slurm.h"

#include <dirent.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A task of the array, or the merge job. */
struct job {
    char *id, *label, *log;
    char *state; /* in Slurm's words, as last shown; NULL until then */
    off_t shown; /* how much of the log */
    bool listed, started, ended, drained;
};

struct watch {
    const struct submission *submission;
    struct job *jobs; /* the tasks, then the merge job */
    struct job *merge;
};

static struct watch watch_create(const struct submission *submission)
{
    long tasks = submission->tasks;
    struct job *jobs = calloc(tasks + 1, sizeof *jobs);
    if (!jobs)
        abort();
    for (long task = 1; task <= tasks; task++)
        jobs[task - 1] = (struct job){
            .id = text_format("%ld_%ld", submission->array_job, task),
            .label = text_format("task %ld/%ld", task, tasks),
            .log = text_format("%s/task-%ld.log", submission->folder, task),
        };
    jobs[tasks] = (struct job){
        .id = text_format("%ld", submission->merge_job),
        .label = text_format("merge"),
        .log = text_format("%s/merge.log", submission->folder),
    };
    return (struct watch){submission, jobs, &jobs[tasks]};
}

static void watch_free(struct watch *watch)
{
    for (struct job *job = watch->jobs; job <= watch->merge; job++) {
        free(job->id);
        free(job->label);
        free(job->log);
        free(job->state);
    }
    free(watch->jobs);
}

static void show_new_lines(struct job *job)
{
    FILE *log = fopen(job->log, "re");
    if (!log)
        return;
    AUTO_TEXT line = NULL;
    size_t size = 0;
    ssize_t length;
    fseeko(log, job->shown, SEEK_SET);
    while ((length = getline(&line, &size, log)) > 0 && line[length - 1] == '\n') {
        fprintf(stderr, "%s: %s", job->label, line);
        job->shown += length;
    }
    fclose(log);
}

static bool is_failure(const char *state)
{
    static const char *const failures[] = {"BOOT_FAIL", "CANCELLED",     "DEADLINE",  "FAILED",
                                           "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"};
    for (size_t i = 0; i < LENGTH(failures); i++)
        if (strcmp(state, failures[i]) == 0)
            return true;
    return false;
}

static struct job *find_job(const struct watch *watch, const char *id)
{
    const char *index = strchr(id, '_');
    long task = index ? strtol(index + 1, NULL, 10) : 0;
    struct job *job =
        task >= 1 && task <= watch->submission->tasks ? &watch->jobs[task - 1] : watch->merge;
    return strcmp(job->id, id) == 0 ? job : NULL;
}

static void take_line(const struct watch *watch, char *line)
{
    const char *id = strsep(&line, "|"), *state = strsep(&line, "|"), *nodes = strsep(&line, "|");
    const char *reason = line;
    struct job *job = reason ? find_job(watch, id) : NULL;
    if (!job)
        return;
    job->listed = true;
    job->started |= *nodes != '\0';
    job->ended = is_failure(state) || strcmp(state, "COMPLETED") == 0;
    if (strcmp(state, "COMPLETING") == 0)
        return;

    AUTO_TEXT before = job->state;
    AUTO_TEXT why = strcmp(reason, "None") == 0 ? NULL : text_format(" (%s)", reason);
    job->state = text_format("%s%s%s%s", state, *nodes ? " on " : "", nodes, why ? why : "");
    if (watch->submission->options->quiet || (before && strcmp(before, job->state) == 0))
        return;
    if (job->ended)
        show_new_lines(job);
    fprintf(stderr, "%s: %s\n", job->label, job->state);
}

static char *merge_file(const struct watch *watch, const char *name)
{
    /* Opening the folder makes an NFS client forget that the file was missing. */
    DIR *folder = opendir(watch->submission->folder);
    if (folder)
        closedir(folder);
    return text_format("%s/%s", watch->submission->folder, name);
}

/* Returns -1 until the merge job has left its exit code. */
static int read_exit_code(const struct watch *watch)
{
    AUTO_TEXT path = merge_file(watch, "merge.exit");
    FILE *file = fopen(path, "re");
    if (!file)
        return -1;
    char text[16];
    int code = fgets(text, sizeof text, file) ? (int)strtol(text, NULL, 10) : -1;
    fclose(file);
    return code;
}

static void poll_jobs(const struct watch *watch)
{
    AUTO_TEXT list = slurm_list_jobs(watch->submission);
    for (char *rest = list, *line; (line = strsep(&rest, "\n"));)
        take_line(watch, line);
    for (struct job *job = watch->jobs; job <= watch->merge; job++) {
        /* Slurm forgets a job some minutes after its end. */
        if (list && !job->listed)
            job->ended = true;
        job->listed = false;
        if (job->started && !job->drained)
            show_new_lines(job);
        job->drained = job->ended;
    }
    /* The jobs outlast a controller that does not answer. */
    if (!list && read_exit_code(watch) >= 0)
        watch->merge->ended = true;
}

/* Quick for a short campaign, and easy on the controller for a long one. */
static void pause_after(time_t seconds_waited)
{
    long milliseconds = 250 + 20 * seconds_waited;
    if (milliseconds > 30000 || milliseconds < 0)
        milliseconds = 30000;
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000}, NULL);
}

/* Slurm fails a job whose log it cannot create, and says why only in the node's own log. */
static bool explain_missing_logs(const struct watch *watch)
{
    const struct submission *submission = watch->submission;
    if (options_include(&submission->options->sbatch, "--output", 'o'))
        return false;
    for (const struct job *job = watch->jobs; job <= watch->merge; job++)
        if (job->state && strncmp(job->state, "FAILED", 6) == 0 && access(job->log, F_OK)) {
            warnx("job %s left no log, and Slurm says %s: the node cannot see or write %s; submit "
                  "from a shared file system, or give --store a place on one",
                  job->id, job->state, submission->folder);
            return true;
        }
    return false;
}

static void print_report(const struct watch *watch)
{
    AUTO_TEXT path = merge_file(watch, "report.txt");
    FILE *report = fopen(path, "re");
    if (!report)
        return;
    char block[BUFSIZ];
    for (size_t length; (length = fread(block, 1, sizeof block, report));)
        fwrite(block, 1, length, stdout);
    fclose(report);
}

static int conclude(const struct watch *watch)
{
    int code = read_exit_code(watch);
    bool anything_ran = false;
    for (struct job *job = watch->jobs; job <= watch->merge; job++) {
        show_new_lines(job);
        anything_ran |= job->shown > 0;
    }
    bool unseen = explain_missing_logs(watch);
    if (code >= 0) {
        print_report(watch);
        return code;
    }
    if (unseen && !anything_ran)
        return EXIT_USAGE;
    AUTO_TEXT script = script_path(watch->submission, SCRIPT_MERGE);
    warnx("the merge job did not finish: %s; nothing measured is lost: submit again, or merge "
          "here by running %s with bash",
          watch->merge->state ? watch->merge->state : "not in the queue", script);
    return EXIT_FAILURE;
}

int wait_for_campaign(const struct submission *submission)
{
    struct watch watch = watch_create(submission);
    for (poll_jobs(&watch); !watch.merge->ended; poll_jobs(&watch))
        pause_after(time(NULL) - submission->time.tv_sec);
    int code = conclude(&watch);
    watch_free(&watch);
    return code;
}
