/* What probes read: a meter's lines, and then a part for each file of /sys and /proc below. */
#include "base/files.h"
#include "harness.h"
#include "host/catalog.h"
#include "system/cache.h"

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

#define CARD "/sys/class/drm/card0/device/"
#define KFD "/sys/class/kfd/kfd/"
#define ZONE "/sys/class/powercap/intel-rapl:0/"
#define ENGINE "/proc/99999999/" /* above every real process */
static const int32_t engine[] = {99999999, 0};
static const char *const files[] = {
    CARD "vendor",
    CARD "device",
    CARD "uevent",
    CARD "mem_info_vram_total",
    CARD "hwmon/hwmon0/name",
    CARD "hwmon/hwmon0/power1_input",
    CARD "hwmon/hwmon0/temp1_input",
    CARD "gpu_busy_percent",
    KFD "topology/nodes/1/properties",
    KFD "proc/99999999/vram_1",
    ZONE "name",
    ZONE "energy_uj",
    ZONE "max_energy_range_uj",
    ENGINE "fdinfo/3",
    ENGINE "status",
    ENGINE "comm",
    "/proc/stat",
    "/proc/vmstat",
    KFD "topology/nodes/1/gpu_id",
    CARD "drm/renderD128",
};

static bfw_command meter;
static char *meter_lines;
static size_t moments;

static int32_t start(const bfw_host *host, const bfw_command *command)
{
    (void)host;
    meter = *command;
    return BFW_OK;
}

static int32_t give_line(const bfw_host *host, double wait_s)
{
    (void)wait_s;
    if (!meter_lines)
        return BFW_CANCELLED;
    meter.on_line(host, meter.user, BFW_STDOUT, strsep(&meter_lines, "\n"));
    return BFW_OK;
}

static int32_t stop(const bfw_host *host, const bfw_process **out)
{
    (void)host, (void)out;
    return BFW_OK;
}

static const void *extension(const bfw_host *host, const char *id)
{
    static const bfw_background background = {sizeof background, start, give_line, stop};
    (void)host, (void)id;
    return &background;
}

static int32_t next(const bfw_watch *watch, double period_s)
{
    static const int32_t order[] = {BFW_BEFORE, BFW_DURING, BFW_AFTER, 0};
    (void)watch, (void)period_s;
    return order[moments++];
}

static const int32_t *processes(const bfw_watch *watch)
{
    (void)watch;
    return engine;
}

static void reading(const bfw_watch *watch, const char *metric, double value)
{
    (void)watch, (void)metric, (void)value;
}

static void note(const bfw_watch *watch, const char *metric, const char *sentence)
{
    (void)watch, (void)metric, (void)sentence;
}

static void energy(const bfw_watch *watch, const char *source, uint32_t covers, double joules)
{
    (void)watch, (void)source, (void)covers, (void)joules;
}

static void write_files(const bfw_host *host, const bfw_input *input)
{
    for (size_t i = 0; i < LENGTH(files); i++) {
        failure why;
        const char *path = host->format("%s%s", getenv("BFW_SYSROOT"), files[i]);
        AUTO_FREE char *directory = path_directory(path);
        unlink(path); /* a file system may flush a file that is cut short */
        FILE *file = files_make_directory(directory, &why) ? fopen(path, "we") : NULL;
        if (!file || fputs(harness_part(host, input, i + 1), file) < 0 || fclose(file))
            abort();
    }
}

static const char *const names[] = {"drm", "memory", "meter", "noise", "rapl"};
static const bfw_probe *probes[LENGTH(names)];

static int32_t watch_a_run(const bfw_host *real, const bfw_input *input)
{
    const bfw_watch watch = {sizeof watch, 0, 0, next, processes, reading, note, energy};
    bfw_host host = *real;
    host.extension = extension;
    AUTO_FREE char *lines = text_copy(harness_part(real, input, 0));
    meter_lines = lines;
    write_files(real, input);
    for (size_t i = 0; i < LENGTH(probes); i++) {
        moments = 0;
        probes[i]->watch(&host, &watch);
    }
    return BFW_OK;
}

static void set_up(void)
{
    AUTO_FREE char *root = cache_path("fuzz", "root");
    setenv("BFW_SYSROOT", root, 1);
    for (size_t i = 0; i < LENGTH(names); i++) {
        failure why;
        void *library = dlopen(plugin_path(catalog_find(names[i], HOOK_WATCH, &why)), RTLD_NOW);
        const bfw_plugin *(*entry)(void) = dlsym(library, "bfw_plugin_v1");
        probes[i] = entry()->extension(BFW_EXT_PROBE);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!*probes)
        set_up();
    harness_read(watch_a_run, "{}", data, size);
    return 0;
}
