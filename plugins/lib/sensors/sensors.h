/* What the bundled probes share. Link the target bfw_sensors. */
#ifndef SENSORS_SENSORS_H
#define SENSORS_SENSORS_H

#include "devices/device.h"
#include "kit/kit.h"

#include <math.h>

/* Defines the entry point of a probe. The further arguments are fields of its bfw_plugin. */
#define PROBE_PLUGIN(hook, probe_flags, ...)                                                       \
    static const void *probe_extension(const char *id)                                             \
    {                                                                                              \
        static const bfw_probe probe = {sizeof probe, probe_flags, hook};                          \
        return text_is(id, BFW_EXT_PROBE) ? &probe : NULL;                                         \
    }                                                                                              \
    const bfw_plugin *bfw_plugin_v1(void)                                                          \
    {                                                                                              \
        static const bfw_plugin plugin = {BFW_PLUGIN_INIT, .version = "1",                         \
                                          .extension = probe_extension, __VA_ARGS__};              \
        return &plugin;                                                                            \
    }

#define MIB (1024.0 * 1024)

/* Seconds on the clock of a record's spans. */
double sensor_now(void);

/* Whether it is time to look at what changes slowly: at a run's start, then ever more rarely, down
 * to twice a second. */
typedef struct pace {
    double began_s, looked_s;
} pace;

bool pace_due(pace *schedule, int32_t moment);
double pace_period(const pace *schedule);

/* The number in a file of /sys or /proc; NaN if there is none. */
double sensor_number(const bfw_host *host, const char *directory, const char *file);

/* The number after `name` on the line of `text` that starts with it; `fallback` without one. */
double sensor_field(const char *text, const char *name, double fallback);

/* The paths of the entries of `directory` that match a shell pattern. */
bfw_value *sensor_list(const bfw_host *host, const char *directory, const char *pattern);

/* Where the engine of a run has been seen. It starts zeroed, and later values prevail. */
typedef enum whereabouts {
    ENGINE_UNSEEN,        /* not started, gone at once, or behind a URL */
    ENGINE_IN_SIGHT,      /* its processes are known */
    ENGINE_BEHIND_CLIENT, /* on this machine, but only a container's client is known */
    ENGINE_ELSEWHERE      /* reached through ssh or the like */
} whereabouts;

/* The engine's processes now, ending with 0. Brings `where` up to date. */
const int32_t *engine_find(const bfw_host *host, const bfw_watch *watch, int32_t moment,
                           whereabouts *where);

bool process_among(int64_t pid, const int32_t *processes);

/* NULL for a process that cannot be seen from here. */
const char *process_name(const bfw_host *host, int64_t pid);

#endif
