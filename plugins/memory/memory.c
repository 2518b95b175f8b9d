/* A probe: the peak of the RAM that the engine's processes hold together. */
#include "sensors/sensors.h"

#include <stdlib.h>
#include <string.h>

#define METRIC "ram_bytes"
/* A part that is below either of these does not mislead. */
#define NOTABLE_BYTES (64 * MIB)
#define NOTABLE_SHARE 0.25
/* A container's peak is known from samples alone, and fewer may all have met the engine's start. */
enum { FEWEST_SAMPLES = 3 };

static const bfw_metric metrics[] = {
    {METRIC, "B", BFW_LOWER, "peak resident memory of the engine's processes",
     BFW_PEAK | BFW_SHOWN},
    {0},
};

/* The largest values of a run. */
typedef struct peaks {
    double total, mapped, beside_largest;
    int samples;
    bool maps_data;
} peaks;

/* Whether a process maps a large file that is not code. A GPU's libraries are large too. */
static bool maps_data(const bfw_host *host, int32_t pid)
{
    FILE *maps = fopen(host->format("/proc/%d/maps", pid), "re");
    const char *program = NULL;
    bool found = false;
    for (char line[4096]; maps && !found && fgets(line, sizeof line, maps);) {
        const char *path = strchr(line, '/');
        char *dash;
        double begin = (double)strtoull(line, &dash, 16),
               end = (double)strtoull(dash + 1, NULL, 16);
        if (path && !program)
            program = host->format("%s", path);
        found = path && end - begin >= NOTABLE_BYTES && !text_is(path, program) &&
                !host->match("^/(dev/|memfd:|usr/lib/locale/)|\\.so[.\\d]*$", path);
    }
    if (maps)
        fclose(maps);
    return found;
}

static void sample(const bfw_host *host, const int32_t *processes, peaks *peak)
{
    double total = 0, mapped = 0, largest = 0;
    for (const int32_t *pid = processes; *pid; pid++) {
        const char *status = system_read(host, host->format("/proc/%d/status", *pid));
        double huge = 1024 * sensor_field(status, "HugetlbPages:", 0);
        double resident = 1024 * sensor_field(status, "VmRSS:", 0) + huge;
        total += resident;
        largest = fmax(largest, resident);
        mapped += 1024 * sensor_field(status, "RssFile:", 0);
        /* The kernel's own mark catches a peak between two samples. */
        peak->total = fmax(peak->total, 1024 * sensor_field(status, "VmHWM:", 0));
    }
    peak->total = fmax(peak->total, total);
    if (mapped >= NOTABLE_BYTES && mapped > peak->mapped + MIB)
        for (const int32_t *pid = processes; *pid && !peak->maps_data; pid++)
            peak->maps_data = maps_data(host, *pid);
    peak->mapped = fmax(peak->mapped, mapped);
    peak->beside_largest = fmax(peak->beside_largest, total - largest);
    peak->samples += total > 0;
}

static void give_none(const bfw_watch *watch, const char *why)
{
    watch->reading(watch, METRIC, NAN);
    watch->note(watch, METRIC, why);
}

static void conclude(const bfw_watch *watch, const peaks *peak, whereabouts where)
{
    if (where > ENGINE_IN_SIGHT) {
        give_none(watch, "the command starts its engine through a client such as docker or ssh, so "
                         "the engine's memory is out of sight");
        return;
    }
    if (isnan(watch->max_rss_bytes) && peak->samples < FEWEST_SAMPLES) {
        give_none(watch, "the engine's memory was out of sight: it ran behind a URL, or too "
                         "briefly in a container");
        return;
    }
    double bytes = fmax(peak->total, watch->max_rss_bytes);
    double notable = fmax(NOTABLE_BYTES, NOTABLE_SHARE * bytes);
    watch->reading(watch, METRIC, bytes);
    if (peak->maps_data && peak->mapped >= notable)
        watch->note(watch, METRIC,
                    "RAM includes mapped files such as weights, and counts them twice where the "
                    "engine repacks them; turn mmap off to compare what models need");
    else if (peak->beside_largest >= notable)
        watch->note(watch, METRIC,
                    "RAM adds up several processes, and counts the pages that they share in each");
}

static int32_t watch_memory(const bfw_host *host, const bfw_watch *watch)
{
    pace schedule = {0};
    peaks peak = {0};
    whereabouts where = ENGINE_UNSEEN;
    for (int32_t moment; (moment = watch->next(watch, pace_period(&schedule)));) {
        pace_due(&schedule, moment);
        if (moment == BFW_BEFORE)
            peak = (peaks){0};
        sample(host, engine_find(host, watch, moment, &where), &peak);
        if (moment == BFW_AFTER)
            conclude(watch, &peak, where);
    }
    return BFW_OK;
}

PROBE_PLUGIN(watch_memory, BFW_AUTOMATIC, .name = "memory",
             .help = "the peak RAM of the engine's processes", .metrics = metrics)
