/* A probe: signs that something else on the machine disturbed a run. */
#include "sensors/sensors.h"

#include <ctype.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define CPUS "/sys/devices/system/cpu"
/* The kernel counts in steps of 10 ms, so short runs share a window. */
#define SHORTEST_WINDOW_S 0.5
#define TOLERATED_CORES 0.5
#define TOLERATED_SHARE 0.1
/* During a run there is only the engine's whereabouts to see. */
#define PERIOD_S 0.5
enum { TOLERATED_SWAP_PAGES = 256, MASKS = 8 };

typedef struct cpus {
    cpu_set_t allowed[MASKS]; /* those that bfw may use */
    int count, first, last;
} cpus;

typedef struct counters {
    double time_s, others_s, swapped_pages, heat_events;
} counters;

static cpus find_cpus(void)
{
    cpus found = {0};
    sched_getaffinity(0, sizeof found.allowed, found.allowed);
    for (int cpu = 0; cpu < MASKS * CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET_S(cpu, sizeof found.allowed, found.allowed))
            continue;
        if (!found.count++)
            found.first = cpu;
        found.last = cpu;
    }
    return found;
}

/* Stolen time counts as busy. */
static double busy_seconds(const bfw_host *host, const cpus *own)
{
    FILE *file = fopen(system_path(host, "/proc/stat"), "re");
    double ticks = 0;
    for (char line[256]; file && fgets(line, sizeof line, file) && text_begins(line, "cpu");) {
        char *at = line + 3;
        if (!isdigit((unsigned char)*at))
            continue;
        size_t cpu = strtoul(at, &at, 10);
        for (int column = 0; column < 8; column++) {
            double value = strtod(at, &at);
            bool idle = column == 3 || column == 4;
            if (!idle && CPU_ISSET_S(cpu, sizeof own->allowed, own->allowed))
                ticks += value;
        }
    }
    if (file)
        fclose(file);
    return ticks / (double)sysconf(_SC_CLK_TCK);
}

/* bfw is this worker's parent. Its other workers and its keeper cost about twice as much again. */
static double bfw_seconds(void)
{
    clockid_t clock;
    struct timespec used = {0};
    if (clock_getcpuclockid(getppid(), &clock) == 0)
        clock_gettime(clock, &used);
    return 3 * ((double)used.tv_sec + (double)used.tv_nsec / 1e9);
}

/* Intel's processors count these; others give NaN. */
static double heat_events(const bfw_host *host, int cpu)
{
    return sensor_number(host, host->format(CPUS "/cpu%d/thermal_throttle", cpu),
                         "package_throttle_count");
}

static counters read_counters(const bfw_host *host, const cpus *own)
{
    const char *vmstat = system_read(host, "/proc/vmstat");
    return (counters){
        .time_s = sensor_now(),
        .others_s = busy_seconds(host, own) - bfw_seconds(),
        .swapped_pages = sensor_field(vmstat, "pswpin ", 0) + sensor_field(vmstat, "pswpout ", 0),
        .heat_events = heat_events(host, own->first) + heat_events(host, own->last),
    };
}

static bool governor_saves_power(const bfw_host *host)
{
    /* Under intel_pstate and amd-pstate "powersave" is the ordinary governor, and this decides. */
    const char *preference = system_read(host, CPUS "/cpu0/cpufreq/energy_performance_preference");
    if (preference)
        return host->match("power$", preference);
    const char *governor = system_read(host, CPUS "/cpu0/cpufreq/scaling_governor");
    return text_is(governor, "powersave") || text_is(governor, "conservative");
}

static void judge_window(const bfw_host *host, const cpus *own, const counters *window)
{
    if (window->others_s / window->time_s > fmax(TOLERATED_CORES, TOLERATED_SHARE * own->count))
        host->warn(host, "other processes used a real share of the CPU; stop them and measure "
                         "again with --fresh");
    if (window->swapped_pages > TOLERATED_SWAP_PAGES)
        host->warn(host, "the machine swapped; free some memory or use a smaller model, and "
                         "measure again with --fresh");
    if (window->heat_events > 0)
        host->warn(host, "the CPU slowed down because it was too hot; cool it better or set "
                         "measure.cooldown, and measure again with --fresh");
}

static int32_t watch_noise(const bfw_host *host, const bfw_watch *watch)
{
    cpus own = find_cpus();
    bool saves_power = governor_saves_power(host);
    counters before = {0}, window = {0};
    whereabouts where = ENGINE_UNSEEN;
    for (int32_t moment; (moment = watch->next(watch, PERIOD_S));) {
        engine_find(host, watch, moment, &where);
        if (saves_power && moment != BFW_DURING)
            host->warn(host, "the CPU governor saves power; run `cpupower frequency-set -g "
                             "performance` and measure again with --fresh");
        if (moment == BFW_BEFORE)
            before = read_counters(host, &own);
        if (moment != BFW_AFTER)
            continue;
        counters after = read_counters(host, &own);
        /* What a long run is warned of must have happened during it. */
        if (after.time_s - before.time_s >= SHORTEST_WINDOW_S)
            window = (counters){0};
        window.time_s += after.time_s - before.time_s;
        /* NaN where the engine's own share is unknown, as in a container. */
        double engine_s = where == ENGINE_BEHIND_CLIENT ? NAN : watch->cpu_s;
        window.others_s += after.others_s - before.others_s - engine_s;
        window.swapped_pages += after.swapped_pages - before.swapped_pages;
        window.heat_events += after.heat_events - before.heat_events;
        if (window.time_s >= SHORTEST_WINDOW_S) {
            judge_window(host, &own, &window);
            window = (counters){0};
        }
    }
    return BFW_OK;
}

PROBE_PLUGIN(watch_noise, BFW_AUTOMATIC, .name = "noise",
             .help = "warns of other load, swapping, heat and a governor that saves power")
