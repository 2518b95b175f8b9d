#include "gpu.h"

/* A program that only lists the GPUs takes less on each. */
#define LEAST_HELD_BYTES (16 * MIB)
/* More than a bare CUDA context, or a desktop's daemon: there is a model in it. */
#define MODEL_BYTES (768 * MIB)
#define WORKING_PCT 10
/* A desktop's animations stay below it. */
#define CONTENDED_PCT 50
/* A GPU's load is a mean over up to a second, so it shows an engine that has ended. */
#define AFTERGLOW_S 2.0

const bfw_metric gpu_metrics[] = {
    {"vram_bytes", "B", BFW_LOWER, "peak GPU memory of the engine's processes",
     BFW_PEAK | BFW_SHOWN},
    {"temperature_c", "°C", BFW_LOWER, "peak temperature of the GPUs that the engine used",
     BFW_PEAK},
    {0},
};

void gpu_add_other(const bfw_host *host, gpu_look *look, int64_t pid, double bytes)
{
    bfw_value *other = host->new_map();
    host->put(other, "pid", host->new_integer(pid));
    host->put(other, "bytes", host->new_number(bytes));
    if (!look->others)
        look->others = host->new_list();
    host->push(look->others, other);
}

static void warn_of_others(const bfw_host *host, const gpu_use *use, const bfw_value *others)
{
    bool were_busy = use->busy_others && host->count(others) >= use->busy_others;
    bfw_value *names = host->new_list();
    EACH_ITEM (other, others) {
        long long pid = host->integer(host->get(other, "pid"));
        if (!were_busy && !(host->number(host->get(other, "bytes")) >= MODEL_BYTES))
            continue;
        const char *name = process_name(host, pid);
        words_add(host, names, host->format("%s (pid %lld)", name ? name : "a process", pid), NULL);
    }
    if (host->count(names))
        host->warn(host, host->format("another process held the GPU: %s; stop it and measure again "
                                      "with --fresh",
                                      words_join(host, names, ", ")));
}

double gpu_judge(const bfw_host *host, const bfw_watch *watch, int32_t moment, gpu_use *use,
                 const gpu_look *look)
{
    if (moment == BFW_BEFORE)
        use->used = false;
    if (look->engine_bytes < LEAST_HELD_BYTES) {
        if (sensor_now() - use->engine_saw_s > AFTERGLOW_S)
            use->busy_others = look->busy_pct >= CONTENDED_PCT ? host->count(look->others) : 0;
        return 0;
    }
    use->engine_saw_s = sensor_now();
    /* A CUDA build keeps a context on a GPU even when it computes on the CPU. */
    use->used |= look->engine_bytes >= MODEL_BYTES || !(look->busy_pct < WORKING_PCT);
    if (use->used) {
        if (!isnan(look->celsius))
            watch->reading(watch, "temperature_c", look->celsius);
        if (look->too_hot)
            host->warn(host, "the GPU slowed down because it was too hot; cool it better or set "
                             "measure.cooldown, and measure again with --fresh");
        warn_of_others(host, use, look->others);
    }
    return look->engine_bytes;
}

void gpu_give_memory(const bfw_watch *watch, double bytes)
{
    if (isnan(bytes))
        watch->note(watch, "vram_bytes",
                    "the GPU's driver does not tell this user what memory the engine holds");
    if (bytes != 0)
        watch->reading(watch, "vram_bytes", bytes);
}
