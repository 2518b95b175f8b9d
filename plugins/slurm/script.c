#include "script.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

static const unsigned char common_body[] = {
#include "common.sh.inc"
    0};
static const unsigned char task_body[] = {
#include "task.sh.inc"
    0};
static const unsigned char merge_body[] = {
#include "merge.sh.inc"
    0};

/* Slurm expands no "%a" in a path that holds a backslash; the tasks then open their own logs. */
static bool slurm_can_number_logs(const struct submission *submission)
{
    return !strchr(submission->folder, '\\');
}

char *script_log_pattern(const struct submission *submission, enum script script)
{
    bool numbered = slurm_can_number_logs(submission);
    char special = numbered ? '%' : '\\';
    AUTO_TEXT folder = calloc(2, strlen(submission->folder) + 1);
    if (!folder)
        abort();
    char *end = folder;
    for (const char *c = submission->folder; *c; c++) {
        if (*c == special)
            *end++ = special;
        *end++ = *c;
    }
    const char *task_log = numbered ? "task-%a" : "slurm";
    return text_format("%s/%s.log", folder, script == SCRIPT_TASK ? task_log : "merge");
}

/* sbatch refuses two ways of asking for memory, so ours must give way. */
static bool memory_is_chosen(const struct words *sbatch)
{
    return options_include(sbatch, "--mem", 0) || options_include(sbatch, "--mem-per-cpu", 0) ||
           options_include(sbatch, "--mem-per-gpu", 0) || getenv("SBATCH_MEM_PER_CPU") ||
           getenv("SBATCH_MEM_PER_GPU");
}

static void print_task_directives(FILE *out, const struct submission *submission)
{
    const struct options *options = submission->options;
    fprintf(out, "#SBATCH --job-name=%s\n#SBATCH --array=1-%ld", submission->name,
            submission->tasks);
    if (options->at_once)
        fprintf(out, "%%%ld", options->at_once);
    fputc('\n', out);
    if (options->shared || options_include(&options->sbatch, "--oversubscribe", 's'))
        return;
    fputs("#SBATCH --exclusive\n", out);
    if (!memory_is_chosen(&options->sbatch))
        fputs("#SBATCH --mem=0\n", out);
}

static void print_text(FILE *out, const char *name, const char *value)
{
    fprintf(out, "%s=", name);
    word_quote(out, value);
    fputc('\n', out);
}

static void print_list(FILE *out, const char *name, const struct words *words)
{
    fprintf(out, "%s=(", name);
    words_quote(out, words);
    fputs(")\n", out);
}

/* The first two lines of each file are there for shellcheck. */
static void print_body(FILE *out, const unsigned char *body)
{
    const char *blank_line = strstr((const char *)body, "\n\n");
    fputs(blank_line + 1, out);
}

void script_print(FILE *out, const struct submission *submission, enum script script)
{
    const struct options *options = submission->options;
    fputs("#!/usr/bin/env bash\n", out);
    if (script == SCRIPT_TASK)
        print_task_directives(out, submission);
    else
        fprintf(out, "#SBATCH --job-name=%s-merge\n", submission->name);
    fputs("#SBATCH --open-mode=append\n#SBATCH --nodes=1\n#SBATCH --requeue\n\n", out);

    print_text(out, "bfw", submission->bfw);
    print_text(out, "directory", submission->directory);
    print_text(out, "store", submission->store);
    print_text(out, "folder", submission->folder);
    fprintf(out, "tasks=%ld\n", submission->tasks);
    print_list(out, "campaign", &options->campaign);
    if (script == SCRIPT_TASK) {
        print_list(out, "options", &options->run);
        fprintf(out, "submitted=%lld.%06ld\n", (long long)submission->time.tv_sec,
                submission->time.tv_nsec / 1000);
        if (!slurm_can_number_logs(submission))
            fputs("exec >>\"$folder/task-$SLURM_ARRAY_TASK_ID.log\" 2>&1\n", out);
    } else {
        print_list(out, "options", &options->report);
    }
    print_body(out, common_body);
    print_body(out, script == SCRIPT_TASK ? task_body : merge_body);
}

char *script_path(const struct submission *submission, enum script script)
{
    return text_format("%s/%s.sh", submission->folder, script == SCRIPT_TASK ? "task" : "merge");
}

bool script_save(const struct submission *submission, enum script script)
{
    AUTO_TEXT path = script_path(submission, script);
    FILE *out = fopen(path, "we");
    if (out) {
        script_print(out, submission, script);
        bool written = !ferror(out);
        if (fclose(out) == 0 && written)
            return true;
    }
    warn("cannot write %s", path);
    return false;
}
