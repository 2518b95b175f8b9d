#include "system/machine.h"

#include "base/digest.h"
#include "base/files.h"
#include "base/units.h"
#include "system/gpus.h"
#include "system/sysfs.h"

#include <math.h>
#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#define CPU_DIRECTORY "/sys/devices/system/cpu/cpu%d"
#define GIB (1024.0 * 1024 * 1024)

typedef struct topology {
    int cpus, cores, sockets, first_cpu;
} topology;

static topology read_topology(void)
{
    static topology known;
    if (known.cpus)
        return known;
    cpu_set_t allowed[8] = {0};
    sched_getaffinity(0, sizeof allowed, allowed);
    AUTO_JSON json_t *cores = json_object(), *sockets = json_object();
    for (int cpu = 0; cpu < (int)(8 * sizeof allowed); cpu++) {
        if (!CPU_ISSET_S(cpu, sizeof allowed, allowed))
            continue;
        AUTO_FREE char *siblings = sysfs_read(CPU_DIRECTORY "/topology/thread_siblings_list", cpu);
        AUTO_FREE char *socket = sysfs_read(CPU_DIRECTORY "/topology/physical_package_id", cpu);
        AUTO_FREE char *alone = text_format("%d", cpu);
        value_set(cores, text_or(siblings, alone), NULL);
        value_set(sockets, text_or(socket, "0"), NULL);
        if (!known.cpus++)
            known.first_cpu = cpu;
    }
    known.cores = (int)json_object_size(cores);
    known.sockets = (int)json_object_size(sockets);
    return known;
}

int machine_cores(void)
{
    return read_topology().cores;
}

int machine_cpus(void)
{
    return read_topology().cpus;
}

/* The first of two names in /proc/cpuinfo: x86's and Arm's. */
static json_t *cpu_field(const char *name, const char *other_name)
{
    static char *cpuinfo;
    if (!cpuinfo)
        cpuinfo = sysfs_read("/proc/cpuinfo");
    AUTO_FREE char *first = sysfs_field(cpuinfo, name), *second = sysfs_field(cpuinfo, other_name);
    return value_text(text_or(first, second));
}

char *machine_cpu_kind(void)
{
    AUTO_JSON json_t *kind =
        json_pack("[oo]", cpu_field("model name", "CPU part"), cpu_field("flags", "Features"));
    return value_dump(kind, VALUE_COMPACT);
}

static json_t *read_caches(int cpu)
{
    json_t *caches = json_object();
    for (int index = 0;; index++) {
        AUTO_FREE char *level = sysfs_read(CPU_DIRECTORY "/cache/index%d/level", cpu, index);
        AUTO_FREE char *type = sysfs_read(CPU_DIRECTORY "/cache/index%d/type", cpu, index);
        AUTO_FREE char *size = sysfs_read(CPU_DIRECTORY "/cache/index%d/size", cpu, index);
        if (!level || !type)
            return caches;
        AUTO_FREE char *name = text_format("L%s%s", level,
                                           *type == 'D'   ? "d"
                                           : *type == 'I' ? "i"
                                                          : "");
        value_set_text(caches, name, size);
    }
}

static json_t *read_cpu(const char *architecture)
{
    topology shape = read_topology();
    AUTO_FREE char *top_khz =
        sysfs_read(CPU_DIRECTORY "/cpufreq/cpuinfo_max_freq", shape.first_cpu);
    AUTO_JSON json_t *entries = sysfs_list("/sys/devices/system/node");
    int nodes = 0;
    EACH_ITEM (entry, entries)
        nodes += text_starts(json_string_value(entry), "node");
    int64_t khz;
    return json_pack(
        "{s:o, s:o, s:o, s:i, s:i, s:i, s:i, s:o, s:o, s:o}", "model",
        cpu_field("model name", "CPU part"), "architecture", value_text(architecture), "vendor",
        cpu_field("vendor_id", "CPU implementer"), "sockets", shape.sockets, "cores", shape.cores,
        "cpus", shape.cpus, "numa_nodes", nodes ? nodes : 1, "max_mhz",
        text_to_integer(top_khz, &khz) ? json_integer(khz / 1000) : json_null(), "caches",
        read_caches(shape.first_cpu), "flags", cpu_field("flags", "Features"));
}

/* Part of the fingerprint and of the id, so its wording must stay. */
static char *describe_cpu(const json_t *facts)
{
    const json_t *cpu = value_get(facts, "cpu");
    size_t cores = value_get_integer(cpu, "cores"), cpus = value_get_integer(cpu, "cpus");
    buffer out = {0};
    buffer_format(&out, "%s, %zu core%s", text_or(value_get_text(cpu, "model"), "unknown CPU"),
                  cores, cores == 1 ? "" : "s");
    if (cpus != cores)
        buffer_format(&out, " (%zu threads)", cpus);
    return buffer_take(&out);
}

static json_t *summarise(const json_t *facts)
{
    AUTO_FREE char *cpu = describe_cpu(facts),
                   *gpus = gpus_describe(value_get(facts, "gpus"), true);
    return value_format("%s: %s, %s RAM%s%s", value_get_text(facts, "host"), cpu,
                        units_show_size(value_get_number(facts, "ram_bytes", 0)).text,
                        *gpus ? ", " : "", gpus);
}

static json_t *fingerprint_of(const json_t *facts)
{
    const json_t *found = value_get(facts, "gpus");
    AUTO_FREE char *cpu = describe_cpu(facts), *gpus = gpus_describe(found, false);
    /* The usable RAM moves by a few MiB with each kernel, so it counts in steps of 4 GiB. */
    double ram = 4 * ceil(value_get_number(facts, "ram_bytes", 0) / (4 * GIB));
    json_t *parts =
        json_pack("{s:o}", "hardware",
                  value_format("%s, %.0f GiB RAM%s%s", cpu, ram, *gpus ? ", " : "", gpus));
    EACH_ITEM (gpu, found)
        if (value_get(gpu, "driver"))
            value_push_once(value_list_at(parts, "driver"), value_share(value_get(gpu, "driver")));
    return parts;
}

const json_t *machine_facts(void)
{
    static json_t *facts;
    if (facts)
        return facts;
    struct utsname system;
    uname(&system);
    AUTO_FREE char *release = sysfs_read("/etc/os-release"),
                   *os = sysfs_field(release, "PRETTY_NAME");
    const char *host = getenv("BFW_HOST");
    facts = json_pack("{s:n, s:o, s:o, s:o, s:I, s:o, s:o}", "id", "host",
                      value_text(host && *host ? host : system.nodename), "os", value_text(os),
                      "kernel", value_text(system.release), "ram_bytes",
                      (json_int_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), "cpu",
                      read_cpu(system.machine), "gpus", gpus_detect());
    AUTO_FREE char *installation = sysfs_read("/etc/machine-id");
    AUTO_JSON json_t *identity = json_pack("[Ooo]", value_get(facts, "host"),
                                           value_text(installation), fingerprint_of(facts));
    value_set_text(facts, "id", identifier_of_value(identity).hex);
    value_set(facts, "summary", summarise(facts));
    return facts;
}

const json_t *machine_fingerprint(void)
{
    static json_t *parts;
    if (!parts)
        parts = fingerprint_of(machine_facts());
    return parts;
}
