#include "system/engine.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/words.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>

#define LONGEST_REUSE_S 1.0

typedef struct whereabouts {
    volatile pid_t keeper;
    volatile double since;
    char container_id_file[PATH_MAX];
} whereabouts;

static whereabouts unshared, *engine = &unshared;

/* What this process last found. */
static struct {
    int32_t *ids;
    size_t count;
    pid_t container_root;
    double since, listed_at;
} seen;

void engine_init(void)
{
    engine = memory_shared(sizeof *engine);
}

void engine_announce(pid_t keeper, const char *container_id_file)
{
    snprintf(engine->container_id_file, PATH_MAX, "%s", text_or(container_id_file, ""));
    engine->keeper = keeper;
    engine->since = clock_steady();
}

static void add_children(pid_t parent)
{
    AUTO_FREE char *directory = text_format("/proc/%d/task", parent);
    AUTO_JSON json_t *threads = files_list(directory);
    EACH_ITEM (thread, threads) {
        AUTO_FREE char *path = text_format("%s/%s/children", directory, json_string_value(thread)),
                       *listed = files_read_small(path);
        AUTO_JSON json_t *children = words_split(listed, " ");
        EACH_ITEM (child, children)
            APPEND(seen.ids, seen.count, (int32_t)strtol(json_string_value(child), NULL, 10));
    }
}

static bool is_in_container(pid_t process, const char *id)
{
    AUTO_FREE char *path = text_format("/proc/%d/cgroup", process),
                   *groups = files_read_small(path);
    /* Podman's monitor lies outside the container, in a group that is named after it too. */
    return groups && strstr(groups, id) && !strstr(groups, "conmon");
}

static pid_t parent_of(pid_t process)
{
    AUTO_FREE char *path = text_format("/proc/%d/stat", process), *line = files_read_small(path);
    const char *name_end = line ? strrchr(line, ')') : NULL;
    return name_end && strlen(name_end) > 4 ? (pid_t)strtol(name_end + 4, NULL, 10) : 0;
}

/* A container's processes are the daemon's descendants, and only their cgroup gives them away. */
static pid_t find_container_root(void)
{
    AUTO_FREE char *id = files_read_small(engine->container_id_file);
    if (!id || !*id)
        return 0;
    if (is_in_container(seen.container_root, id))
        return seen.container_root;
    AUTO_JSON json_t *names = files_list("/proc");
    EACH_ITEM (name, names) {
        pid_t process = (pid_t)strtol(json_string_value(name), NULL, 10);
        if (process > 0 && is_in_container(process, id) && !is_in_container(parent_of(process), id))
            return process;
    }
    return 0;
}

const int32_t *engine_processes(void)
{
    /* An engine starts its helpers early, so the longer it has run, the less often bfw looks. */
    double now = clock_steady(), since = engine->since;
    if (seen.count > 1 && seen.since == since &&
        now - seen.listed_at < fmin(LONGEST_REUSE_S, (now - since) / 4))
        return seen.ids;
    seen.count = 0;
    seen.since = since;
    seen.listed_at = now;
    pid_t keeper = engine->keeper;
    if (keeper && !*engine->container_id_file)
        add_children(keeper);
    else if (keeper && (seen.container_root = find_container_root()))
        APPEND(seen.ids, seen.count, seen.container_root);
    for (size_t i = 0; i < seen.count; i++)
        add_children(seen.ids[i]);
    APPEND(seen.ids, seen.count, 0);
    return seen.ids;
}
