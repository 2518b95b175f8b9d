#include "submission.h"

#include <ctype.h>
#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char *safe_name(const char *name)
{
    char *safe = text_format("%.100s", *name ? name : "_");
    for (char *c = safe; *c; c++)
        if (!isalnum((unsigned char)*c) && (c == safe || !strchr("-.", *c)))
            *c = '_';
    return safe;
}

static void choose_folder(struct submission *submission)
{
    long last = 0;
    DIR *history = opendir(submission->history);
    if (history) {
        for (const struct dirent *entry; (entry = readdir(history));) {
            long number = strtol(entry->d_name, NULL, 10);
            if (number > last)
                last = number;
        }
        closedir(history);
    }
    free(submission->folder);
    submission->folder = text_format("%s/%lu", submission->history, last + 1UL);
}

static int take_answer(struct submission *submission, const char *answer)
{
    json_auto_t *checked = json_loads(answer, 0, NULL);
    const char *name, *store;
    json_int_t groups;
    if (json_unpack(checked, "{s:s, s:s, s:I}", "name", &name, "store", &store, "groups",
                    &groups)) {
        warnx("%s: not the bfw that this program belongs to; install it again", submission->bfw);
        return EXIT_USAGE;
    }
    submission->name = safe_name(name);
    submission->store = store[0] == '/' ? text_format("%s", store)
                                        : text_format("%s/%s", submission->directory, store);
    submission->history = text_format("%s.jobs/%s", submission->store, submission->name);
    submission->tasks = submission->options->jobs;
    if (groups > 0 && groups < submission->tasks) {
        submission->tasks = groups;
        if (!submission->options->quiet)
            warnx("using --jobs %ld, the number of groups", submission->tasks);
    }
    choose_folder(submission);
    return EXIT_SUCCESS;
}

static int check_configuration(struct submission *submission)
{
    const struct options *options = submission->options;
    struct stat file;
    if (stat(options->config, &file) == 0 && S_ISFIFO(file.st_mode)) {
        warnx("%s: the nodes cannot read a pipe; save the configuration as a file",
              options->config);
        return EXIT_USAGE;
    }
    AUTO_WORDS command = {0};
    words_add(&command, "%s", submission->bfw);
    words_add(&command, "plan");
    words_add(&command, "--check");
    words_extend(&command, &options->campaign);
    words_extend(&command, &options->report);
    words_extend(&command, &options->store);
    AUTO_TEXT answer = NULL;
    int code = words_run(&command, &answer);
    if (code < 0) {
        warn("cannot run %s", submission->bfw);
        return EXIT_USAGE;
    }
    return code ? code : take_answer(submission, answer);
}

static int check_store_directory(const struct submission *submission)
{
    const char *store = submission->store;
    AUTO_TEXT directory = text_format("%.*s", (int)(strrchr(store, '/') - store + 1), store);
    if (access(directory, W_OK | X_OK) == 0)
        return EXIT_SUCCESS;
    warnx("cannot write in %s (%s): give --store a place that you and the nodes can write",
          directory, strerror(errno));
    return EXIT_USAGE;
}

/* A store that cannot be read would otherwise be found out only after the queue. */
static int check_store(const struct submission *submission)
{
    if (access(submission->store, F_OK))
        return check_store_directory(submission);
    AUTO_WORDS command = {0};
    words_add(&command, "%s", submission->bfw);
    words_add(&command, "history");
    words_add(&command, "-q");
    words_add(&command, "--store=%s", submission->store);
    AUTO_TEXT sittings = NULL;
    return words_run(&command, &sittings) == EXIT_USAGE ? EXIT_USAGE : EXIT_SUCCESS;
}

int submission_prepare(struct submission *submission, const struct options *options)
{
    *submission = (struct submission){
        .options = options,
        .bfw = getenv("BFW_PROGRAM"),
        /* $PWD is more likely than the resolved path to be the same on the nodes. */
        .directory = get_current_dir_name(),
    };
    clock_gettime(CLOCK_REALTIME, &submission->time);
    if (!submission->directory) {
        warn("cannot name the current directory");
        return EXIT_USAGE;
    }
    if (!submission->bfw) {
        warnx("this program is a part of bfw; start it as \"bfw submit\"");
        return EXIT_USAGE;
    }
    int code = check_configuration(submission);
    return code ? code : check_store(submission);
}

void submission_free(struct submission *submission)
{
    free(submission->directory);
    free(submission->store);
    free(submission->name);
    free(submission->history);
    free(submission->folder);
    free(submission->cluster);
}

static bool ensure_directory(const char *path)
{
    return mkdir(path, 0777) == 0 || errno == EEXIST;
}

bool submission_create_folder(struct submission *submission)
{
    AUTO_TEXT jobs = text_format("%s.jobs", submission->store);
    if (ensure_directory(jobs) && ensure_directory(submission->history) &&
        mkdir(submission->folder, 0777) == 0)
        return true;
    warnx("cannot create %s (%s): give --store a place that you and the nodes can write",
          submission->folder, strerror(errno));
    return false;
}

void submission_remove_folder(const struct submission *submission)
{
    AUTO_WORDS paths = {0};
    words_add(&paths, "%s/task.sh", submission->folder);
    words_add(&paths, "%s/merge.sh", submission->folder);
    words_add(&paths, "%s", submission->folder);
    words_add(&paths, "%s", submission->history);
    words_add(&paths, "%s.jobs", submission->store);
    /* A directory that holds anything else stays. */
    for (size_t i = 0; i < paths.count; i++)
        remove(paths.items[i]);
}
