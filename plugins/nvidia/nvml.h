/* The little of NVIDIA's management library that the probe needs. The driver brings the library. */
#ifndef NVIDIA_NVML_H
#define NVIDIA_NVML_H

#include <bfw/plugin.h>
#include <stdbool.h>

enum { NVML_MOST_PROCESSES = 128 };

/* Why the clocks are lowered. The other reasons, such as the power cap, are a GPU's daily life. */
enum {
    NVML_HEAT = 0x20 | 0x40,
    NVML_PROTECTION = 0x8 | 0x80 /* by the hardware: for heat too, or a weak power supply */
};

typedef struct nvml_gpu *nvml_gpu;

typedef struct nvml_process {
    int32_t pid;  /* 0 ends a list */
    double bytes; /* NaN where the driver does not tell */
    bool computes;
} nvml_process;

/* BFW_SKIPPED on a machine without the library or the driver. */
int32_t nvml_open(const bfw_host *host, unsigned *gpu_count);

/* NULL for a GPU that is lost or forbidden. */
nvml_gpu nvml_gpu_at(unsigned index);
const char *nvml_name(const bfw_host *host, nvml_gpu gpu);

/* These give NaN where the GPU does not answer. */
double nvml_joules(nvml_gpu gpu);
double nvml_watts(nvml_gpu gpu);
double nvml_celsius(nvml_gpu gpu);
double nvml_busy_pct(nvml_gpu gpu);

uint64_t nvml_slowdowns(nvml_gpu gpu);

/* Each process that has a context on the GPU, once; NULL if the driver does not tell. */
const nvml_process *nvml_processes(const bfw_host *host, nvml_gpu gpu);

#endif
