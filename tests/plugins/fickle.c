/* A probe that goes wrong on request, and a runner whose record covers part of its command. */
#include <bfw/plugin.h>

#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const bfw_param params[] = {
    {"fault", BFW_STRING, 0, "\"none\"", "the probe's: crash, hang or refuse"},
    {"command", BFW_COMMAND, 0, NULL, "the runner's: prints a line before and after its work"},
    {0},
};

static const bfw_metric metrics[] = {{"answer", "", BFW_HIGHER, "always 42"}, {0}};

static void mark_time(const bfw_host *host, void *user, int32_t stream, const char *line)
{
    (void)host, (void)stream, (void)line;
    bfw_span *span = user;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    *(span->began_s ? &span->ended_s : &span->began_s) =
        (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* The engine makes 100 tokens a second, so that `tok_j` does not depend on the machine's load. */
static int32_t run(const bfw_host *host)
{
    bfw_span span = {0};
    const bfw_command command = {.size = sizeof command,
                                 .argv = host->words(host->get(host->params, "command")),
                                 .on_line = mark_time,
                                 .user = &span};
    int32_t status = host->exec(host, &command, NULL);
    const bfw_figure figures[] = {{"answer", 42}, {0}};
    const bfw_record record = {.size = sizeof record,
                               .figures = figures,
                               .spans = &span,
                               .span_count = 1,
                               .tokens = 100 * (span.ended_s - span.began_s),
                               .longer = "work for longer"};
    return status == BFW_OK ? host->record(host, &record) : status;
}

static int32_t misbehave(const bfw_host *host, const bfw_watch *watch)
{
    const char *fault = host->text(host->get(host->params, "fault"));
    if (strcmp(fault, "refuse") == 0)
        return host->stop(host, BFW_FAILED, "the sensor is locked");
    for (int32_t moment; (moment = watch->next(watch, 0.01));) {
        watch->reading(watch, "answer", 42);
        if (moment != BFW_BEFORE && strcmp(fault, "crash") == 0)
            raise(SIGKILL);
        while (moment != BFW_BEFORE && strcmp(fault, "hang") == 0)
            pause();
    }
    return BFW_OK;
}

static const void *extension(const char *id)
{
    static const bfw_probe probe = {.size = sizeof probe, .watch = misbehave};
    return strcmp(id, BFW_EXT_PROBE) == 0 ? &probe : NULL;
}

const bfw_plugin *bfw_plugin_v1(void)
{
    static const bfw_plugin plugin = {
        BFW_PLUGIN_INIT,  .name = "fickle",   .version = "1", .help = "for tests of probes",
        .params = params, .metrics = metrics, .run = run,     .extension = extension,
    };
    return &plugin;
}
