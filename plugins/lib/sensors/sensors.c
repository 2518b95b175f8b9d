#include "sensors.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define SHORTEST_PERIOD_S 0.05
#define LONGEST_PERIOD_S 0.5

double sensor_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double pace_period(const pace *schedule)
{
    double age_s = schedule->looked_s - schedule->began_s;
    return fmin(fmax(age_s / 5, SHORTEST_PERIOD_S), LONGEST_PERIOD_S);
}

bool pace_due(pace *schedule, int32_t moment)
{
    double now_s = sensor_now();
    if (moment == BFW_BEFORE)
        schedule->began_s = now_s;
    /* A timer that was set for this very period may be a little early. */
    if (moment == BFW_DURING && now_s - schedule->looked_s < 0.8 * pace_period(schedule))
        return false;
    schedule->looked_s = now_s;
    return true;
}

double sensor_number(const bfw_host *host, const char *directory, const char *file)
{
    return host->number(host->new_text(system_read(host, host->format("%s/%s", directory, file))));
}

double sensor_field(const char *text, const char *name, double fallback)
{
    for (const char *line = text; line; line = strchr(line, '\n')) {
        line += *line == '\n';
        if (text_begins(line, name))
            return strtod(line + strlen(name), NULL);
    }
    return fallback;
}

bfw_value *sensor_list(const bfw_host *host, const char *directory, const char *pattern)
{
    bfw_value *paths = host->new_list();
    struct dirent **entries = NULL;
    int count = scandir(system_path(host, directory), &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        if (fnmatch(pattern, entries[i]->d_name, FNM_PERIOD) == 0)
            words_add(host, paths, host->format("%s/%s", directory, entries[i]->d_name), NULL);
        free(entries[i]);
    }
    free(entries);
    return paths;
}

const int32_t *engine_find(const bfw_host *host, const bfw_watch *watch, int32_t moment,
                           whereabouts *where)
{
    static const char *const container_clients[] = {"docker", "docker-compose", "podman", "nerdctl",
                                                    NULL};
    static const char *const remote_clients[] = {"ssh", "srun", "kubectl", "adb", NULL};
    if (moment == BFW_BEFORE)
        *where = ENGINE_UNSEEN;
    const int32_t *processes = watch->processes(watch);
    for (const int32_t *pid = processes; *pid; pid++) {
        const char *name = process_name(host, *pid);
        whereabouts found = text_among(name, remote_clients)      ? ENGINE_ELSEWHERE
                            : text_among(name, container_clients) ? ENGINE_BEHIND_CLIENT
                                                                  : ENGINE_IN_SIGHT;
        if (found > *where)
            *where = found;
    }
    return processes;
}

bool process_among(int64_t pid, const int32_t *processes)
{
    while (*processes && *processes != pid)
        processes++;
    return *processes != 0;
}

const char *process_name(const bfw_host *host, int64_t pid)
{
    return system_read(host, host->format("/proc/%lld/comm", (long long)pid));
}
