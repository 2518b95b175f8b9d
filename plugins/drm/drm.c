/* A probe: the memory, energy and heat of the AMD and Intel GPUs that the engine uses. */
#include "clients.h"
#include "sensors/energy.h"

#include <string.h>

/* Without a list of its processes, a GPU is the engine's if it is this busy during the run. */
#define OCCUPIED_PCT 50
enum { TEMPERATURES = 3 };

typedef struct card {
    const device *gpu;
    const char *source, *hwmon, *rocm_file;
    const char *energy_file; /* in `hwmon`: microjoules or microwatts; NULL until one is found */
    energy_count count;
    gpu_use use;
} card;

/* Reading a sensor would wake the card. */
static bool sleeps(const bfw_host *host, const card *own)
{
    const char *path = host->format("%s/device/power/runtime_status", own->gpu->directory);
    return text_is(system_read(host, path), "suspended");
}

static const char *find_hwmon(const bfw_host *host, const device *gpu)
{
    EACH_ITEM (hwmon,
               sensor_list(host, host->format("%s/device/hwmon", gpu->directory), "hwmon*")) {
        const char *name = system_read(host, host->format("%s/name", host->text(hwmon)));
        if (name && !strstr(name, "_gt")) /* "i915_gt0" is a part of the card */
            return host->text(hwmon);
    }
    return NULL;
}

/* A counter is better than samples, and the card's better than the chip's. Some stay at 0. */
static const char *find_energy_file(const bfw_host *host, const char *hwmon)
{
    static const char *const files[] = {"energy1_input", "energy2_input", "power1_input",
                                        "power1_average", NULL};
    const char *const *file = files;
    while (*file && !(sensor_number(host, hwmon, *file) > 0))
        file++;
    return *file;
}

static void read_heat(const bfw_host *host, const card *own, gpu_look *look)
{
    const char *directory = own->gpu->directory;
    look->too_hot =
        sensor_number(host, directory, "gt/gt0/throttle_reason_thermal") > 0 ||
        sensor_number(host, directory, "device/tile0/gt0/freq0/throttle/reason_thermal") > 0;
    for (int i = 1; own->hwmon && i <= TEMPERATURES; i++) {
        double celsius = sensor_number(host, own->hwmon, host->format("temp%d_input", i)) / 1e3;
        /* AMD's firmware lowers the clocks at the critical temperature. */
        double limit = sensor_number(host, own->hwmon, host->format("temp%d_crit", i)) / 1e3;
        look->too_hot |= limit > 0 && celsius >= limit;
        if (isnan(look->celsius))
            look->celsius = celsius;
    }
}

static double look_at(const bfw_host *host, const bfw_watch *watch, int32_t moment, card *own,
                      const int32_t *processes, const bfw_value *clients)
{
    gpu_look look = {clients_bytes(host, clients, own->gpu), NAN, NAN};
    if (own->rocm_file)
        clients_add_rocm(host, own->rocm_file, processes, &look);
    if ((look.engine_bytes > 0 || look.others || !clients) && !sleeps(host, own)) {
        look.busy_pct = sensor_number(host, own->gpu->directory, "device/gpu_busy_percent");
        read_heat(host, own, &look);
    }
    if (!clients && look.engine_bytes == 0 && !look.others && look.busy_pct >= OCCUPIED_PCT)
        look.engine_bytes = NAN;
    double bytes = gpu_judge(host, watch, moment, &own->use, &look);
    if (bytes > 0 && own->gpu->shares_ram)
        watch->note(watch, "vram_bytes", "an integrated GPU takes its VRAM from the machine's RAM");
    return bytes;
}

static void count_energy(const bfw_host *host, const bfw_watch *watch, int32_t moment, card *own)
{
    bool asleep = sleeps(host, own);
    if (!own->energy_file && !asleep)
        own->energy_file = find_energy_file(host, own->hwmon);
    if (!own->energy_file)
        return;
    bool counts = text_begins(own->energy_file, "energy");
    /* A sleeping card is switched off: it draws nothing, and its counter stands still. */
    double joules, reading = counts ? own->count.last : 0;
    if (!asleep)
        reading = sensor_number(host, own->hwmon, own->energy_file) / 1e6;
    bool known = counts ? energy_from_counter(&own->count, moment, reading, 0, &joules)
                        : energy_from_power(&own->count, moment, reading, &joules);
    uint32_t covers = own->gpu->integrated ? BFW_COVERS_CPU : BFW_COVERS_DEVICE;
    if (known)
        watch->energy(watch, own->source, own->use.used ? covers : BFW_COVERS_UNUSED, joules);
}

static int32_t watch_drm(const bfw_host *host, const bfw_watch *watch)
{
    device_list gpus = devices_of_kernel(host);
    if (!gpus.count)
        return BFW_SKIPPED;
    card *cards = host->alloc(gpus.count * sizeof *cards), *end = cards;
    bool has_energy = false;
    EACH_DEVICE (gpu, gpus) {
        const char *node = strrchr(gpu->directory, '/') + 1;
        *end = (card){
            .gpu = gpu,
            .source = host->format("%s%s (%s)", gpu->integrated ? "CPU and " : "", gpu->name, node),
            .hwmon = find_hwmon(host, gpu),
            .rocm_file = clients_rocm_file(host, gpu)};
        has_energy |= end++->hwmon != NULL;
    }
    pace schedule = {0};
    whereabouts where = ENGINE_UNSEEN;
    for (int32_t moment;
         (moment = watch->next(watch, has_energy ? ENERGY_PERIOD_S : pace_period(&schedule)));) {
        if (pace_due(&schedule, moment) && moment != BFW_AFTER) {
            const int32_t *processes = engine_find(host, watch, moment, &where);
            const bfw_value *clients =
                where == ENGINE_BEHIND_CLIENT ? NULL : clients_of(host, processes);
            double bytes = 0;
            for (card *own = cards; own < end; own++)
                bytes += look_at(host, watch, moment, own, processes, clients);
            gpu_give_memory(watch, bytes);
        }
        for (card *own = cards; own < end; own++)
            if (own->hwmon)
                count_energy(host, watch, moment, own);
    }
    return BFW_OK;
}

PROBE_PLUGIN(watch_drm, BFW_AUTOMATIC, .name = "drm",
             .help = "the memory, energy and heat of AMD's and Intel's GPUs",
             .metrics = gpu_metrics)
