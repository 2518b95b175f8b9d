#include "program/program.h"

#include "program/definitions.h"
#include "program/metrics.h"
#include "program/patterns.h"

#include <string.h>

const bfw_param program_params[] = {
    {"command", BFW_COMMAND, BFW_REQUIRED, NULL, "the program and its first arguments"},
    {"args", BFW_COMMAND, 0, NULL, "more arguments; overlays append to them"},
    {"metrics", BFW_LIST, 0, NULL, "figures in the output: { name; pattern; unit; better; exact }"},
    {"expect", BFW_LIST, 0, NULL, "patterns that must each match a line, or the run is invalid"},
    {"reject", BFW_LIST, 0, NULL, "patterns that make the run invalid"},
    {"oom", BFW_LIST, 0, NULL, "patterns that mean out of memory"},
    {"unavailable", BFW_LIST, 0, NULL, "patterns that mean it cannot run here: it is skipped"},
    {0},
};

/* Without these, a program would leave the GPUs that the user or a scheduler chose for it. */
const char *const program_inherit[] = {"*_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", NULL};

typedef struct {
    patterns patterns;
    metrics metrics;
    const program_reader *reader;
} output;

static const char *const *command_line(const bfw_host *h)
{
    const bfw_value *command = h->get(h->params, "command"), *args = h->get(h->params, "args");
    size_t first = h->count(command), rest = h->count(args);
    const char **argv = h->alloc((first + rest + 1) * sizeof *argv);
    memcpy(argv, h->words(command), first * sizeof *argv);
    memcpy(argv + first, h->words(args), rest * sizeof *argv);
    return argv;
}

int32_t program_check(const bfw_host *h, const bfw_metric *own)
{
    const char *program = h->words(h->get(h->params, "command"))[0];
    if (!program || !*program)
        return h->refuse(h, "command", "the command is empty; name a program");
    int32_t status = patterns_check(h);
    return status == BFW_OK ? definitions_declare(h, own) : status;
}

int32_t program_describe(const bfw_host *h)
{
    const char *const *argv = command_line(h);
    h->show_command(h, argv);
    definitions_fingerprint(h);
    return h->fingerprint_program(h, argv, NULL);
}

static void read_line(const bfw_host *h, void *user, int32_t stream, const char *line)
{
    output *seen = user;
    size_t mark = h->mark();
    patterns_line(&seen->patterns, line);
    metrics_line(&seen->metrics, line);
    if (seen->reader)
        seen->reader->line(seen->reader->state, stream, line);
    h->release(mark);
}

static int32_t record_usage(const bfw_host *h, const bfw_process *process)
{
    const bfw_figure figures[] = {
        {.metric = "wall_s", .value = process->wall_s},
        {.metric = "cpu_s", .value = process->user_s + process->system_s},
        {.metric = "max_rss_bytes", .value = (double)process->max_rss_bytes},
        {0},
    };
    return h->record(h, &(bfw_record){.size = sizeof(bfw_record), .figures = figures});
}

static int32_t record_printed(const output *seen)
{
    int32_t status = metrics_record(&seen->metrics);
    return status == BFW_OK && seen->reader ? seen->reader->record(seen->reader->state) : status;
}

static program_finding first_with(const program_finding *findings, int32_t status)
{
    for (; findings->status != BFW_PENDING; findings++)
        if (findings->status == status)
            return *findings;
    return (program_finding){BFW_OK, NULL};
}

/* `ended` is what exec() returned; the host already has its reason. */
static int32_t conclude(const bfw_host *h, const output *seen, const bfw_process *process,
                        int32_t ended)
{
    const program_reader *reader = seen->reader;
    const program_finding findings[] = {
        patterns_judge(&seen->patterns),
        reader ? reader->judge(reader->state, process) : (program_finding){BFW_OK, NULL},
        metrics_judge(&seen->metrics),
        {BFW_PENDING, NULL},
    };
    program_finding skipped = first_with(findings, BFW_SKIPPED);
    program_finding oom = first_with(findings, BFW_OOM);
    program_finding failed = first_with(findings, BFW_FAILED);
    program_finding invalid = first_with(findings, BFW_INVALID);
    if (skipped.status)
        return h->stop(h, BFW_SKIPPED, skipped.why);

    /* The records of a broken run count, so those of one in the wrong mode are held back. */
    bool whole = ended == BFW_OK && !oom.status && !failed.status;
    metrics_find_redrawn(&seen->metrics, process);
    int32_t status = whole || !invalid.status ? record_printed(seen) : BFW_OK;
    if (status == BFW_OK && whole)
        status = record_usage(h, process);
    if (status != BFW_OK)
        return status;

    if (oom.status)
        return h->stop(h, BFW_OOM, oom.why);
    if (ended != BFW_OK)
        return ended;
    if (failed.status)
        return h->stop(h, BFW_FAILED, failed.why);
    return invalid.status ? h->stop(h, BFW_INVALID, invalid.why) : BFW_OK;
}

int32_t program_run(const bfw_host *h, const program_reader *reader)
{
    bfw_command command = {.size = sizeof command, .argv = command_line(h)};
    const char *role = h->text(h->get(h->context, "role"));
    if (role && strcmp(role, "setup") == 0)
        return h->exec(h, &command, NULL);

    output seen = {.patterns = patterns_start(h), .metrics = metrics_start(h), .reader = reader};
    if (reader || seen.patterns.any || seen.metrics.count) {
        command.on_line = read_line;
        command.user = &seen;
    }
    const bfw_process *process;
    int32_t status = h->exec(h, &command, &process);
    if (status != BFW_CANCELLED)
        status = conclude(h, &seen, process, status);
    metrics_free(&seen.metrics);
    return status;
}
