#include "hardware.h"

#include "flags.h"
#include "kit/kit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const int64_t DEFAULT_RESERVE = 1LL << 30;

typedef struct pool {
    size_t count;
    int64_t bytes;
    bool unknown;
} pool;

static void pool_add(pool *memory, int64_t bytes)
{
    memory->count++;
    memory->bytes += bytes;
    memory->unknown |= bytes <= 0;
}

static const char *flag_of(const llama_engine *build, const char *name)
{
    const bfw_value *flags = build->request->flags;
    return flags_count(build->host, flags, name) == 1 ? flags_first(build->host, flags, name)
                                                      : NULL;
}

/* A card that two backends can drive is listed twice, and the first backend gets it. */
static pool listed_pool(const llama_engine *build, const bfw_value *listed)
{
    const bfw_host *host = build->host;
    const char *devices = flag_of(build, "-dev"),
               *first = text_at(host, host->at(listed, 0), "name");
    const bfw_value *named =
        devices && !text_is(devices, "auto") ? words_split(host, devices, "/") : NULL;
    pool memory = {0};
    for (size_t i = 0; i < host->count(listed); i++) {
        const char *name = text_at(host, host->at(listed, i), "name");
        if (named ? words_have(host, named, name)
                  : strncmp(name, first, strcspn(first, "0123456789")) == 0)
            pool_add(&memory, host->integer(host->get(host->at(listed, i), "bytes")));
    }
    return memory;
}

/* `indexes` is NULL for all of the vendor's GPUs. */
static pool vendor_pool(const bfw_host *host, const char *vendor, const bfw_value *indexes)
{
    const bfw_value *gpus = host->get(host->get(host->context, "machine"), "gpus");
    pool memory = {0};
    for (size_t i = 0; i < host->count(gpus); i++) {
        const bfw_value *gpu = host->at(gpus, i);
        if (text_is(text_at(host, gpu, "vendor"), vendor) &&
            (!indexes || words_have(host, indexes, text_at(host, gpu, "index"))))
            pool_add(&memory, host->integer(host->get(gpu, "memory_bytes")));
    }
    return memory;
}

/* An NVIDIA GPU of unknown memory still outranks the integrated one beside it. */
const char *hardware_vendor(const bfw_host *host)
{
    static const char *const vendors[] = {"nvidia", "amd", "intel"};
    const char *best = NULL;
    pool most = {0};
    for (size_t i = 0; i < sizeof vendors / sizeof *vendors; i++) {
        pool memory = vendor_pool(host, vendors[i], NULL);
        if (memory.count && (!best || (!most.unknown && memory.bytes > most.bytes))) {
            best = vendors[i];
            most = memory;
        }
    }
    return best;
}

static int64_t size_or(const bfw_host *host, const char *name, int64_t fallback)
{
    const bfw_value *given = host->get(host->params, name);
    return given ? host->integer(given) : fallback;
}

int32_t hardware_read(const llama_engine *build, hardware *out)
{
    const bfw_host *host = build->host;
    const char *vendor = hardware_vendor(host);
    /* A wrapper may be what provides the GPU, and probes run without it. */
    bool wrapped = host->count(host->get(host->params, "wrap")) || flag_of(build, "--rpc");
    *out = (hardware){.detected = vendor_pool(host, vendor, NULL).count};
    if (!wrapped && build->request->offload != OFFLOAD_NONE) {
        int32_t status = engine_gpus(build, &out->listed);
        if (status != BFW_OK)
            return status;
    }
    pool memory = host->count(out->listed) ? listed_pool(build, out->listed)
                                           : vendor_pool(host, vendor, build->request->gpus);
    out->gpus = memory.count ? memory.count : 1;
    out->real_vram = memory.unknown ? 0 : memory.bytes;
    out->vram = size_or(host, "vram", out->real_vram);
    out->ram = size_or(host, "ram",
                       host->integer(host->get(host->get(host->context, "machine"), "ram_bytes")));
    out->reserve = size_or(host, "reserve", DEFAULT_RESERVE);
    out->has_gpu = host->get(host->params, "vram")
                       ? out->vram > 0
                       : host->count(out->listed) || out->detected || wrapped;
    return BFW_OK;
}

void hardware_set_aside(hardware *have, int64_t bytes, bool on_gpu)
{
    int64_t *memory = on_gpu ? &have->vram : &have->ram;
    if (*memory > 0) /* 0 stands for unknown */
        *memory = *memory > bytes ? *memory - bytes : 1;
}

int32_t hardware_require_gpu(const llama_engine *build, const hardware *have)
{
    const bfw_host *host = build->host;
    const bfw_value *gpus = build->request->gpus;
    if (!have->has_gpu)
        return host->stop(host, BFW_SKIPPED, "no GPU was found; if there is one, set vram");
    size_t listed = host->count(have->listed);
    bool absent = listed && listed < host->count(gpus);
    for (size_t i = 0; !listed && have->detected && i < host->count(gpus); i++)
        absent |= (size_t)host->integer(host->at(gpus, i)) >= have->detected;
    if (absent && !host->get(host->params, "vram"))
        return host->stop(
            host, BFW_SKIPPED,
            host->format("gpus = \"%s\" names a GPU that is not here; they count from 0",
                         words_join(host, gpus, ",")));
    return BFW_OK;
}

const char *hardware_fallback(const llama_engine *build, const hardware *have)
{
    if (!have->listed || build->host->count(have->listed))
        return NULL;
    return "this case is for a GPU, but llama.cpp sees none and would run on the CPU; use a build "
           "or image for this GPU and check its driver, or set offload = \"none\"";
}

int64_t hardware_oom_kills(void)
{
    static const char name[] = "oom_kill ";
    FILE *file = fopen("/proc/vmstat", "re");
    int64_t count = 0;
    for (char line[128]; file && fgets(line, sizeof line, file);)
        if (strncmp(line, name, sizeof name - 1) == 0)
            count = strtoll(line + sizeof name - 1, NULL, 10);
    if (file)
        fclose(file);
    return count;
}
