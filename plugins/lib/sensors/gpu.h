/* What the probes of all GPUs make of their readings: figures, and warnings. */
#ifndef SENSORS_GPU_H
#define SENSORS_GPU_H

#include "sensors.h"

extern const bfw_metric gpu_metrics[];

/* One look at a GPU. What is unknown is NaN. */
typedef struct gpu_look {
    double engine_bytes; /* what the engine's processes hold; 0 if none of them is on it */
    double busy_pct, celsius;
    bool too_hot;
    bfw_value *others; /* from gpu_add_other() */
} gpu_look;

/* What is remembered of a GPU. Starts zeroed. */
typedef struct gpu_use {
    bool used;           /* the engine has worked on it in this run */
    double engine_saw_s; /* when the engine last held it */
    size_t busy_others;  /* how many other processes it had when it was last busy without that */
} gpu_use;

/* Enters a process that computes on the GPU and is not the engine's. */
void gpu_add_other(const bfw_host *host, gpu_look *look, int64_t pid, double bytes);

/* Gives the temperature and the warnings of a GPU that the engine uses. Returns what the GPU adds
 * to `vram_bytes`. */
double gpu_judge(const bfw_host *host, const bfw_watch *watch, int32_t moment, gpu_use *use,
                 const gpu_look *look);

/* Gives `vram_bytes`, the sum of what gpu_judge() has returned for one moment. */
void gpu_give_memory(const bfw_watch *watch, double bytes);

#endif
