/* A probe: how many files the engine holds open. It samples beside the runs of any runner. */
#include <bfw/plugin.h>

#include <glob.h>
#include <string.h>

static const bfw_metric metrics[] = {
    {"open_files", "files", BFW_LOWER, "the most that were open at once", BFW_PEAK | BFW_SHOWN},
    {0},
};

static size_t count_files(const bfw_host *host, const int32_t *processes)
{
    size_t count = 0;
    for (const int32_t *pid = processes; *pid; pid++) {
        glob_t found = {0};
        glob(host->format("/proc/%d/fd/*", *pid), GLOB_NOSORT, NULL, &found);
        count += found.gl_pathc;
        globfree(&found);
    }
    return count;
}

/* next() sleeps between runs, and bfw turns each run's readings into its figure. */
static int32_t watch_files(const bfw_host *host, const bfw_watch *watch)
{
    while (watch->next(watch, 0.1)) {
        size_t count = count_files(host, watch->processes(watch));
        if (count)
            watch->reading(watch, "open_files", (double)count);
    }
    return BFW_OK;
}

static const void *extension(const char *id)
{
    static const bfw_probe probe = {.size = sizeof probe, .watch = watch_files};
    return strcmp(id, BFW_EXT_PROBE) == 0 ? &probe : NULL;
}

const bfw_plugin *bfw_plugin_v1(void)
{
    static const bfw_plugin plugin = {
        BFW_PLUGIN_INIT,    .name = "open-files",
        .version = "1",     .help = "how many files the engine holds open",
        .metrics = metrics, .extension = extension,
    };
    return &plugin;
}
