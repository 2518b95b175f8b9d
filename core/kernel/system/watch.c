#include "system/watch.h"

#include "base/clock.h"
#include "system/gpus.h"
#include "system/interrupt.h"
#include "system/machine.h"

#include <math.h>
#include <sched.h>
#include <time.h>
#include <unistd.h>

#define SHORTEST_WINDOW_S 0.5
#define LONGEST_GAP_S 0.05
#define GPU_CHECK_PERIOD_S 20.0
#define TOLERATED_CORES 0.5
#define TOLERATED_SHARE 0.1
enum { TOLERATED_SWAP_PAGES = 256 };

/* The busy time of the CPUs that bfw may use, stolen time included. */
static double read_busy_seconds(void)
{
    cpu_set_t allowed[8] = {0};
    sched_getaffinity(0, sizeof allowed, allowed);
    AUTO_FREE char *text = machine_read("/proc/stat");
    double ticks = 0;
    for (char *at = text; at && (at = strstr(at, "\ncpu"));) {
        size_t cpu = strtoul(at + 4, &at, 10);
        for (int column = 0; column < 8; column++) {
            double value = strtod(at, &at);
            bool idle = column == 3 || column == 4;
            if (!idle && CPU_ISSET_S(cpu, sizeof allowed, allowed))
                ticks += value;
        }
    }
    return ticks / (double)sysconf(_SC_CLK_TCK);
}

static watch_counters read_counters(void)
{
    AUTO_FREE char *text = machine_read("/proc/vmstat");
    AUTO_FREE char *in = machine_field(text, "pswpin"), *out = machine_field(text, "pswpout");
    return (watch_counters){
        .time = clock_steady(),
        .busy_s = read_busy_seconds(),
        .own_s = (double)clock() / CLOCKS_PER_SEC,
        .swapped_pages = strtoll(text_or(in, "0"), NULL, 10) + strtoll(text_or(out, "0"), NULL, 10),
    };
}

static bool governor_saves_power(void)
{
    AUTO_FREE char *governor =
        machine_read("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor");
    /* Under intel_pstate and amd-pstate "powersave" is the ordinary governor, and this decides. */
    AUTO_FREE char *preference =
        machine_read("/sys/devices/system/cpu/cpu0/cpufreq/energy_performance_preference");
    if (preference)
        return text_ends(preference, "power");
    return text_equal(governor, "powersave") || text_equal(governor, "conservative");
}

void watch_before_run(watch *state)
{
    if (!state->gpus_checked_at || clock_steady() - state->gpus_checked_at > GPU_CHECK_PERIOD_S) {
        free(state->gpu_holders);
        state->gpu_holders = gpus_holders(value_get(machine_facts(), "gpus"));
        state->gpus_checked_at = clock_steady();
    }
    if (clock_steady() - state->last_run_at > LONGEST_GAP_S) {
        state->start = read_counters();
        state->engine_cpu_s = 0;
    }
    state->slept_s = clock_slept();
    state->pauses = interrupt_pauses();
}

static void close_window(watch *state, json_t *warnings)
{
    watch_counters end = read_counters(), start = state->start;
    /* The worker and the keeper cost about as much again as bfw itself. */
    double others_s =
        end.busy_s - start.busy_s - state->engine_cpu_s - 3 * (end.own_s - start.own_s);
    double cores = others_s / (end.time - start.time);
    if (cores > fmax(TOLERATED_CORES, TOLERATED_SHARE * machine_cpus()))
        value_push(warnings,
                   value_text("other processes used a real share of the CPU; stop them and "
                              "measure again with --fresh"));
    if (end.swapped_pages - start.swapped_pages > TOLERATED_SWAP_PAGES)
        value_push(warnings, value_text("the machine swapped; free some memory or use a smaller "
                                        "model, and measure again with --fresh"));
    state->start = end;
    state->engine_cpu_s = 0;
}

const char *watch_after_run(watch *state, double engine_cpu_s, json_t *warnings)
{
    static int saves_power = -1;
    if (saves_power < 0)
        saves_power = governor_saves_power();
    if (saves_power)
        value_push(warnings,
                   value_text("the CPU governor saves power; run `cpupower frequency-set -g "
                              "performance` and measure again with --fresh"));
    if (state->gpu_holders)
        value_push(warnings, value_format("another process held the GPU: %s; stop it and measure "
                                          "again with --fresh",
                                          state->gpu_holders));
    if (interrupt_pauses() != state->pauses)
        value_push(warnings, value_text("bfw was paused while the engine ran, which can stall its "
                                        "output; leave the run out with `bfw exclude`"));
    state->engine_cpu_s += engine_cpu_s;
    if (clock_steady() - state->start.time >= SHORTEST_WINDOW_S)
        close_window(state, warnings);
    state->last_run_at = clock_steady();
    return clock_slept() - state->slept_s > 1 ? "the machine was suspended during the run" : NULL;
}

void watch_free(watch *state)
{
    free(state->gpu_holders);
}
