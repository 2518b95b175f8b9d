#include "clients.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define KFD "/sys/class/kfd/kfd"

const bfw_value *clients_of(const bfw_host *host, const int32_t *processes)
{
    bfw_value *clients = host->new_map();
    for (const int32_t *pid = processes; *pid; pid++) {
        const char *directory = host->format("/proc/%d/fdinfo", *pid);
        if (access(system_path(host, directory), R_OK) != 0 && errno == EACCES)
            return NULL;
        EACH_ITEM (path, sensor_list(host, directory, "*")) {
            const char *info = system_read(host, host->text(path));
            double id = sensor_field(info, "drm-client-id:", NAN);
            if (isnan(id))
                continue;
            /* Descriptors that were duplicated or inherited show the same context. */
            const char *slot = member_text(host, host->match("^drm-pdev:\\s*(\\S+)", info), "1");
            host->put(clients, host->format("%s %.0f", slot, id), host->new_text(info));
        }
    }
    return clients;
}

/* The sum of the lines "drm-KIND-REGION: 12 MiB"; NaN if there are none. */
static double bytes_of_kind(const bfw_host *host, const char *info, const char *kind,
                            const device *gpu)
{
    const char *pattern =
        host->format("^drm-%s-(?:vram|local%s)\\d*:\\s*(?<amount>\\d+) ?(?<unit>[KM])?", kind,
                     gpu->shares_ram ? "|gtt|system" : "");
    double bytes = NAN;
    EACH_ITEM (line, words_split(host, info, "\n")) {
        const bfw_value *found = host->match(pattern, host->text(line));
        const char *unit = text_at(host, found, "unit");
        double scale = !unit ? 1 : *unit == 'K' ? 1024 : MIB;
        if (found)
            bytes = fmax(bytes, 0) + scale * host->number(host->get(found, "amount"));
    }
    return bytes;
}

double clients_bytes(const bfw_host *host, const bfw_value *clients, const device *gpu)
{
    /* Kernels have one or several of these, the best first. */
    static const char *const kinds[] = {"resident", "memory", "total", NULL};
    double total = 0;
    EACH_MEMBER (client, clients) {
        if (!gpu->slot || !text_begins(client, gpu->slot))
            continue;
        double bytes = NAN;
        for (const char *const *kind = kinds; *kind && isnan(bytes); kind++)
            bytes = bytes_of_kind(host, text_at(host, clients, client), *kind, gpu);
        total += fmax(bytes, 0);
    }
    return total;
}

const char *clients_rocm_file(const bfw_host *host, const device *gpu)
{
    const char *nodes = host->format("%s/device/drm", gpu->directory);
    EACH_ITEM (node, sensor_list(host, KFD "/topology/nodes", "*")) {
        const char *properties = system_read(host, host->format("%s/properties", host->text(node)));
        double minor = sensor_field(properties, "drm_render_minor ", 0);
        if (host->count(sensor_list(host, nodes, host->format("renderD%.0f", minor))))
            return host->format("vram_%.0f", sensor_number(host, host->text(node), "gpu_id"));
    }
    return NULL;
}

void clients_add_rocm(const bfw_host *host, const char *file, const int32_t *engine, gpu_look *look)
{
    double engine_bytes = 0;
    EACH_ITEM (path, sensor_list(host, KFD "/proc", "*")) {
        int64_t pid = host->integer(host->new_text(strrchr(host->text(path), '/') + 1));
        double bytes = sensor_number(host, host->text(path), file);
        if (bytes > 0 && process_among(pid, engine))
            engine_bytes += bytes;
        else if (bytes > 0)
            gpu_add_other(host, look, pid, bytes);
    }
    /* Newer kernels show the same memory in fdinfo too. */
    if (engine_bytes > 0)
        look->engine_bytes = fmax(look->engine_bytes, engine_bytes);
}
