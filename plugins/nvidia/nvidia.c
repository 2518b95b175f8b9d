/* A probe: the memory, energy and heat of the NVIDIA GPUs that the engine uses. */
#include "nvml.h"
#include "sensors/energy.h"
#include "sensors/gpu.h"

#include <string.h>
#include <unistd.h>

typedef struct card {
    nvml_gpu gpu;
    const char *source;
    bool has_counter;
    bool held; /* by the engine, at the last look */
    energy_count count;
    gpu_use use;
    int32_t earlier[NVML_MOST_PROCESSES + 1]; /* the processes that it had before the run */
} card;

typedef struct engine {
    const int32_t *processes;
    whereabouts where;
    bool foreign_ids; /* bfw is in a container, where the driver may give the host's process ids */
} engine;

static bool in_container(const bfw_host *host)
{
    char name[32] = "";
    return readlink(system_path(host, "/proc/self/ns/pid"), name, sizeof name - 1) > 0 &&
           !text_is(name, "pid:[4026531836]"); /* the kernel's fixed number for the first one */
}

/* Where ids cannot tell, the engine's processes are those that came with the run. */
static bool came_with_run(const bfw_host *host, const card *own, const engine *watched, int32_t pid)
{
    if (!*watched->processes || process_among(pid, own->earlier))
        return false;
    return watched->where == ENGINE_BEHIND_CLIENT ||
           (watched->where == ENGINE_IN_SIGHT && watched->foreign_ids && !process_name(host, pid));
}

static gpu_look look_at_processes(const bfw_host *host, const bfw_watch *watch, int32_t moment,
                                  card *own, const engine *watched)
{
    gpu_look look = {0};
    const nvml_process *listed = nvml_processes(host, own->gpu);
    /* Where runs share a process, the engine is there already. */
    bool before_engine = moment == BFW_BEFORE && !*watched->processes;
    if (before_engine)
        memset(own->earlier, 0, sizeof own->earlier);
    for (const nvml_process *process = listed; process && process->pid; process++) {
        if (before_engine)
            own->earlier[process - listed] = process->pid;
        if (process_among(process->pid, watched->processes)) {
            look.engine_bytes += process->bytes;
        } else if (came_with_run(host, own, watched, process->pid)) {
            look.engine_bytes += process->bytes;
            watch->note(watch, "vram_bytes",
                        "a container hides which of the GPU's processes are the engine's, so VRAM "
                        "counts all that came during the run");
        } else if (process->computes) {
            gpu_add_other(host, &look, process->pid, process->bytes);
        }
    }
    return look;
}

static double look_at(const bfw_host *host, const bfw_watch *watch, int32_t moment, card *own,
                      const engine *watched)
{
    gpu_look look = look_at_processes(host, watch, moment, own, watched);
    bool held = own->held = look.engine_bytes != 0;
    uint64_t slowdowns = held ? nvml_slowdowns(own->gpu) : 0;
    look.busy_pct = held || look.others ? nvml_busy_pct(own->gpu) : NAN;
    look.celsius = held ? nvml_celsius(own->gpu) : NAN;
    look.too_hot = slowdowns & NVML_HEAT;
    double bytes = gpu_judge(host, watch, moment, &own->use, &look);
    if (own->use.used && !look.too_hot && slowdowns & NVML_PROTECTION)
        host->warn(host, "the GPU's hardware slowed it down; check its power supply and cooling, "
                         "and measure again with --fresh");
    return bytes;
}

static void count_energy(const bfw_watch *watch, int32_t moment, card *own)
{
    double joules;
    bool known = own->has_counter
                     ? energy_from_counter(&own->count, moment, nvml_joules(own->gpu), 0, &joules)
                     : energy_from_power(&own->count, moment, nvml_watts(own->gpu), &joules);
    if (known)
        watch->energy(watch, own->source, own->use.used ? BFW_COVERS_DEVICE : BFW_COVERS_UNUSED,
                      joules);
}

static int32_t watch_nvidia(const bfw_host *host, const bfw_watch *watch)
{
    unsigned count;
    int32_t status = nvml_open(host, &count);
    if (status != BFW_OK)
        return status;
    card *cards = host->alloc(count * sizeof *cards), *end = cards;
    for (unsigned i = 0; i < count; i++) {
        nvml_gpu gpu = nvml_gpu_at(i);
        if (gpu)
            *end++ = (card){gpu, host->format("%s (GPU %u)", nvml_name(host, gpu), i),
                            !isnan(nvml_joules(gpu))};
    }
    pace schedule = {0};
    engine watched = {.foreign_ids = in_container(host)};
    for (int32_t moment; (moment = watch->next(watch, ENERGY_PERIOD_S));) {
        bool due = pace_due(&schedule, moment);
        if (due && moment != BFW_AFTER) {
            watched.processes = engine_find(host, watch, moment, &watched.where);
            double bytes = 0;
            for (card *own = cards; own < end; own++)
                bytes += look_at(host, watch, moment, own, &watched);
            gpu_give_memory(watch, bytes);
        }
        /* Each question to the driver costs time, and a machine may have eight GPUs. */
        for (card *own = cards; own < end; own++)
            if (due || own->held)
                count_energy(watch, moment, own);
    }
    return BFW_OK;
}

PROBE_PLUGIN(watch_nvidia, BFW_AUTOMATIC, .name = "nvidia",
             .help = "the memory, energy and heat of NVIDIA's GPUs", .metrics = gpu_metrics)
