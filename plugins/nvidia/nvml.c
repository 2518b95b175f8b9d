#include "nvml.h"

#include <dlfcn.h>
#include <math.h>

enum { SUCCESS = 0, TOO_MANY = 7, DRIVER_NOT_LOADED = 9 };
enum { INSTANT_POWER_FIELD = 186, NAME_BYTES = 96 };

typedef struct process_info {
    unsigned pid;
    uint64_t bytes;
    unsigned instances[2];
} process_info;

typedef struct field_value {
    unsigned id, scope;
    int64_t times_us[2];
    int type, status;
    union {
        unsigned small;
        uint64_t large;
    } value;
} field_value;

typedef int process_lister(nvml_gpu, unsigned *count, process_info *);

/* Drivers have kept all of these since 2021. */
static struct {
    int (*init)(void);
    const char *(*error)(int);
    int (*count)(unsigned *);
    int (*handle)(unsigned, nvml_gpu *);
    int (*name)(nvml_gpu, char *, unsigned);
    int (*energy)(nvml_gpu, uint64_t *);
    int (*power)(nvml_gpu, unsigned *);
    int (*fields)(nvml_gpu, int, field_value *);
    int (*temperature)(nvml_gpu, int sensor, unsigned *);
    int (*utilization)(nvml_gpu, unsigned *gpu_and_memory);
    int (*slowdowns)(nvml_gpu, uint64_t *);
    process_lister *computing, *drawing;
} nvml;

static const struct binding {
    void *slot;
    const char *name;
} bindings[] = {
    {&nvml.init, "nvmlInit_v2"},
    {&nvml.error, "nvmlErrorString"},
    {&nvml.count, "nvmlDeviceGetCount_v2"},
    {&nvml.handle, "nvmlDeviceGetHandleByIndex_v2"},
    {&nvml.name, "nvmlDeviceGetName"},
    {&nvml.energy, "nvmlDeviceGetTotalEnergyConsumption"},
    {&nvml.power, "nvmlDeviceGetPowerUsage"},
    {&nvml.fields, "nvmlDeviceGetFieldValues"},
    {&nvml.temperature, "nvmlDeviceGetTemperature"},
    {&nvml.utilization, "nvmlDeviceGetUtilizationRates"},
    {&nvml.slowdowns, "nvmlDeviceGetCurrentClocksThrottleReasons"},
    {&nvml.computing, "nvmlDeviceGetComputeRunningProcesses_v2"},
    {&nvml.drawing, "nvmlDeviceGetGraphicsRunningProcesses_v2"},
    {0},
};

int32_t nvml_open(const bfw_host *host, unsigned *gpu_count)
{
    void *library = dlopen("libnvidia-ml.so.1", RTLD_LAZY);
    if (!library)
        return BFW_SKIPPED;
    for (const struct binding *wanted = bindings; wanted->name; wanted++)
        if (!(*(void **)wanted->slot = dlsym(library, wanted->name)))
            return host->stop(host, BFW_FAILED,
                              host->format("NVIDIA's driver lacks %s; update it", wanted->name));
    int code = nvml.init();
    if (code == DRIVER_NOT_LOADED)
        return BFW_SKIPPED;
    if (code == SUCCESS)
        code = nvml.count(gpu_count);
    if (code != SUCCESS)
        return host->stop(
            host, BFW_FAILED,
            host->format("NVIDIA's driver answers \"%s\"; see whether nvidia-smi works",
                         nvml.error(code)));
    return *gpu_count ? BFW_OK : BFW_SKIPPED;
}

nvml_gpu nvml_gpu_at(unsigned index)
{
    nvml_gpu gpu;
    return nvml.handle(index, &gpu) == SUCCESS ? gpu : NULL;
}

const char *nvml_name(const bfw_host *host, nvml_gpu gpu)
{
    char *name = host->alloc(NAME_BYTES + 1);
    return nvml.name(gpu, name, NAME_BYTES) == SUCCESS ? name : "NVIDIA";
}

double nvml_joules(nvml_gpu gpu)
{
    uint64_t millijoules;
    return nvml.energy(gpu, &millijoules) == SUCCESS ? (double)millijoules / 1e3 : NAN;
}

/* The plain reading is a mean over the last second on the GPUs that have the instant one. */
double nvml_watts(nvml_gpu gpu)
{
    field_value instant = {.id = INSTANT_POWER_FIELD};
    if (nvml.fields(gpu, 1, &instant) == SUCCESS && instant.status == SUCCESS)
        return instant.value.small / 1e3;
    unsigned milliwatts;
    return nvml.power(gpu, &milliwatts) == SUCCESS ? milliwatts / 1e3 : NAN;
}

double nvml_celsius(nvml_gpu gpu)
{
    unsigned celsius;
    return nvml.temperature(gpu, 0, &celsius) == SUCCESS ? (double)celsius : NAN;
}

double nvml_busy_pct(nvml_gpu gpu)
{
    unsigned rates[2];
    return nvml.utilization(gpu, rates) == SUCCESS ? (double)rates[0] : NAN;
}

uint64_t nvml_slowdowns(nvml_gpu gpu)
{
    uint64_t reasons;
    return nvml.slowdowns(gpu, &reasons) == SUCCESS ? reasons : 0;
}

static bool add_processes(const bfw_host *host, nvml_gpu gpu, bool computing, nvml_process *list)
{
    /* Some drivers of series 535 write longer entries than they should. */
    process_info found[2 * NVML_MOST_PROCESSES];
    unsigned count = NVML_MOST_PROCESSES / 2;
    int code = (computing ? nvml.computing : nvml.drawing)(gpu, &count, found);
    if (code == TOO_MANY)
        host->warn(host, "a GPU has more than 64 processes, among which bfw cannot find the "
                         "engine, so the figures of memory and energy may leave that GPU out");
    if (code != SUCCESS)
        return false;
    for (const process_info *info = found; info < found + count; info++) {
        nvml_process *entry = list;
        while (entry->pid && entry->pid != (int32_t)info->pid)
            entry++;
        /* A process with both kinds of context is in both lists, with all its memory in each. */
        if (!entry->pid)
            *entry =
                (nvml_process){(int32_t)info->pid,
                               info->bytes == UINT64_MAX ? NAN : (double)info->bytes, computing};
    }
    return true;
}

const nvml_process *nvml_processes(const bfw_host *host, nvml_gpu gpu)
{
    nvml_process *list = host->alloc((NVML_MOST_PROCESSES + 1) * sizeof *list);
    if (!add_processes(host, gpu, true, list))
        return NULL;
    add_processes(host, gpu, false, list);
    return list;
}
