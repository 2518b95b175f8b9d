/* A probe: the energy of the processors and their memory, from the kernel's RAPL counters. */
#include "sensors/energy.h"

#include <errno.h>
#include <string.h>

#define POWERCAP "/sys/class/powercap"

typedef struct zone {
    const char *directory;
    double range_j;
    energy_count count;
} zone;

typedef struct zones {
    zone *at;
    size_t count;
    const char *source;
} zones;

/* "core" and "uncore" lie inside a package, "psys" holds it, and intel-rapl-mmio repeats it. */
static zones find_zones(const bfw_host *host)
{
    const bfw_value *directories = sensor_list(host, POWERCAP, "intel-rapl:*");
    zones found = {host->alloc((host->count(directories) + 1) * sizeof(zone)), 0, "CPU (RAPL)"};
    EACH_ITEM (entry, directories) {
        const char *directory = host->text(entry);
        const char *name = system_read(host, host->format("%s/name", directory));
        if (text_is(name, "dram"))
            found.source = "CPU and RAM (RAPL)";
        else if (!name || !text_begins(name, "package-"))
            continue;
        found.at[found.count++] =
            (zone){directory, sensor_number(host, directory, "max_energy_range_uj") / 1e6};
    }
    return found;
}

static int32_t check_access(const bfw_host *host, const zone *part)
{
    const char *path = host->format("%s/energy_uj", part->directory);
    if (system_read(host, path))
        return BFW_OK;
    if (errno != EACCES)
        return host->stop(host, BFW_FAILED,
                          host->format("cannot read %s: %s", path, strerror(errno)));
    return host->stop(host, BFW_FAILED,
                      "only root may read the CPU's energy; `sudo chmod a+r " POWERCAP
                      "/intel-rapl:*/energy_uj` allows it until the next boot, and reopens a side "
                      "channel to other users");
}

static int32_t watch_rapl(const bfw_host *host, const bfw_watch *watch)
{
    zones all = find_zones(host);
    int32_t status = all.count ? BFW_OK : BFW_SKIPPED;
    for (size_t i = 0; i < all.count && status == BFW_OK; i++)
        status = check_access(host, &all.at[i]);
    pace schedule = {0};
    whereabouts where = ENGINE_UNSEEN;
    for (int32_t moment; status == BFW_OK && (moment = watch->next(watch, ENERGY_PERIOD_S));) {
        double total = 0, joules;
        bool known = true;
        for (zone *part = all.at; part < all.at + all.count; part++) {
            double reading = sensor_number(host, part->directory, "energy_uj") / 1e6;
            bool told = energy_from_counter(&part->count, moment, reading, part->range_j, &joules);
            known &= told;
            total += told ? joules : 0;
        }
        if (pace_due(&schedule, moment))
            engine_find(host, watch, moment, &where);
        /* This machine's energy says nothing of an engine on another. */
        bool is_here = where == ENGINE_IN_SIGHT || where == ENGINE_BEHIND_CLIENT;
        if (known || isnan(total))
            watch->energy(watch, all.source, is_here ? BFW_COVERS_CPU : BFW_COVERS_UNUSED, total);
    }
    return status;
}

PROBE_PLUGIN(watch_rapl, BFW_AUTOMATIC, .name = "rapl",
             .help = "the energy of Intel's and AMD's processors")
