/* The machines that measured. */
#include "html/draw/markup.h"
#include "html/sections.h"

static void write_fact(FILE *out, const char *name, const char *text)
{
    if (*text)
        markup(out, "<dt>%s</dt><dd>%s</dd>\n", name, text);
}

/* "8 cores", or nothing where the number is unknown. */
static const char *counted(const bfw_value *map, const char *key, const char *noun)
{
    double count = number_at(map, key);
    return count > 0 ? host->format("%g %s%s", count, noun, count == 1 ? "" : "s") : "";
}

static const char *gibibytes(const bfw_value *map, const char *key)
{
    double bytes = number_at(map, key);
    return bytes > 0 ? host->format("%.1f GiB", bytes / (1 << 30)) : "";
}

static const char *prefixed(const char *prefix, const char *text)
{
    return *text ? text_join(prefix, " ", text) : "";
}

static const char *describe_cpu(const bfw_value *cpu)
{
    const char *text = text_join(shown_at(cpu, "model"), ", ", shown_at(cpu, "architecture"));
    text = text_join(text, ", ", counted(cpu, "cores", "core"));
    text = text_join(text, ", ", counted(cpu, "cpus", "thread"));
    text = text_join(text, ", ", counted(cpu, "sockets", "socket"));
    return text_join(text, ", ", counted(cpu, "numa_nodes", "NUMA node"));
}

static const char *describe_gpu(const bfw_value *gpu)
{
    const char *text = text_join(shown_at(gpu, "name"), ", ", gibibytes(gpu, "memory_bytes"));
    return text_join(text, ", ", prefixed("driver", shown_at(gpu, "driver")));
}

static void write_machine(FILE *out, const bfw_value *machine)
{
    markup(out, "<dl>\n");
    write_fact(out, "Host", shown_at(machine, "host"));
    write_fact(out, "CPU", describe_cpu(host->get(machine, "cpu")));
    write_fact(out, "Memory", gibibytes(machine, "ram_bytes"));
    EACH_ITEM (gpu, host->get(machine, "gpus"))
        write_fact(out, "GPU", describe_gpu(gpu));
    write_fact(
        out, "System",
        text_join(shown_at(machine, "os"), ", ", prefixed("kernel", shown_at(machine, "kernel"))));
    markup(out, "</dl>\n");
}

void machines_write(FILE *out, const bfw_value *machines)
{
    if (host->count(machines) == 0)
        return;
    markup(out, "<section id=\"machines\"><h2>Machine%s</h2>\n",
           host->count(machines) > 1 ? "s" : "");
    EACH_ITEM (machine, machines)
        write_machine(out, machine);
    markup(out, "</section>\n");
}
