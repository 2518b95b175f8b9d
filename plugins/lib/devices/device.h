/* The one description of a GPU, for plans, runners and probes. Link the target bfw_devices. */
#ifndef DEVICES_DEVICE_H
#define DEVICES_DEVICE_H

#include <bfw/plugin.h>
#include <stdbool.h>

typedef struct device {
    const char *name;
    const char *vendor; /* "nvidia", "amd" or "intel"; NULL for any other */
    bool integrated;    /* part of the processor: its power is the processor's too */
    bool shares_ram;    /* what it holds beyond `own_bytes` is taken from the RAM */
    int64_t own_bytes;  /* of a device that shares the RAM: what the firmware set aside for it */
    int64_t total_bytes, free_bytes; /* 0 and -1 where unknown */

    /* What the kernel tells; 0 or NULL where it does not. */
    int64_t index;         /* among its vendor's */
    unsigned pci_id;       /* 0xe20b */
    const char *slot;      /* "0000:0b:00.0" */
    const char *directory; /* "/sys/class/drm/card0", to be read through system_read() */
    const bfw_value *nodes;

    const char *id; /* an engine's word for it, such as "CUDA0"; NULL unless an engine listed it */
} device;

typedef struct device_list {
    device *at;
    size_t count;
} device_list;

#define EACH_DEVICE(item, list)                                                                    \
    for (device * (item) = (list).at; (item) && (item) < (list).at + (list).count; (item)++)

void devices_add(const bfw_host *host, device_list *list, const device *added);

/* The AMD and Intel GPUs in /sys. Needs no `context`, and wakes no sleeping card. */
device_list devices_of_kernel(const bfw_host *host);

/* All GPUs of the machine. Needs `context.machine`, for NVIDIA's. */
device_list devices_of_machine(const bfw_host *host);

/* A device that is known by the name that a driver gives it. `details`, which may be NULL, is what
 * else the driver printed of it; `machine` decides where both leave the kind open. */
device device_named(const bfw_host *host, const char *name, const char *details,
                    int64_t total_bytes, device_list machine);

/* Those that an engine uses unless it is told otherwise: the discrete ones, or else the first. */
device_list devices_preferred(const bfw_host *host, device_list all);

/* The preferred devices of one vendor; with NULL, of the vendor whose devices have most memory. */
device_list devices_of_vendor(const bfw_host *host, device_list all, const char *vendor);

/* Whether the machine is an NVIDIA Jetson. */
bool devices_on_jetson(const bfw_host *host);

/* The path of a file of /sys, /proc or /etc: below $BFW_SYSROOT if that is set and has it. */
const char *system_path(const bfw_host *host, const char *path);

/* Its first 4 KiB, without the blanks at the end; NULL if it cannot be read. */
const char *system_read(const bfw_host *host, const char *path);

#endif
