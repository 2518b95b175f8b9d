#include "placement.h"

#include "expected.h"
#include "flags.h"
#include "kit/kit.h"

#include <string.h>

static const char FALLBACK[] =
    "this case is for a GPU, but %s ran on the CPU; use a build or image for this GPU and check "
    "its driver, or set offload = \"none\"";

void placement_prepare(const bfw_host *host, const hardware *have, bool for_gpu,
                       const bfw_value *expected)
{
    bfw_value *names = host->new_map();
    EACH_DEVICE (gpu, have->listed.seen)
        host->put(names, gpu->id, host->new_text(gpu->name));
    host->derive(host, "gpu_names", names);
    host->derive(host, "for_gpu", host->new_bool(for_gpu));
    host->derive(host, "idle_gpu", host->new_bool(have->real_vram > 0));
    host->derive(host, "expected", expected);
}

/* The first GPU with a buffer of that kind, or with `kind` NULL of any that is not empty. */
static const char *gpu_with(const bfw_host *host, const bfw_value *buffers, const char *kind)
{
    EACH_MEMBER (id, buffers) {
        const bfw_value *sizes = host->get(buffers, id);
        EACH_MEMBER (key, sizes)
            if (!engine_is_host(id) &&
                (kind ? text_is(key, kind) : host->integer(host->get(sizes, key)) > 0))
                return id;
    }
    return NULL;
}

static const char *judge_test(const llama_engine *build, const char *name, const bfw_value *row,
                              const bfw_value *buffers, bool is_draft)
{
    const bfw_host *host = build->host;
    const request *asked = build->request;
    if (asked->offload == OFFLOAD_NONE || flags_is_only(host, asked->flags, "-dev", "none") ||
        text_is(text_at(host, row, "devices"), "none")) {
        const char *gpu = gpu_with(host, buffers, NULL);
        return gpu ? host->format("this case is for the CPU alone, but %s used %s; use a build "
                                  "without that backend, or hide the device",
                                  name, gpu)
                   : NULL;
    }
    if (text_is(text_at(host, row, "n_gpu_layers"), "0"))
        return NULL;
    if (gpu_with(host, buffers, "model_bytes"))
        return is_draft
                   ? NULL
                   : expected_judge_weights(host, case_derived(host, "expected"), name, buffers,
                                            host->integer(case_derived(host, "for_gpu")));
    if (!host->integer(case_derived(host, "for_gpu"))) {
        if (buffers && host->integer(case_derived(host, "idle_gpu")))
            host->warn(host,
                       "llama.cpp left the GPU unused; set offload to \"all\" to insist on it, "
                       "or to \"none\" if that is meant");
        return NULL;
    }
    if (buffers || text_is(text_at(host, row, "gpu_info"), ""))
        return host->format(FALLBACK, name);
    host->warn(host, "the log lists no buffers, so it is not certain that the GPU was used; let "
                     "llama-bench's standard error through");
    return NULL;
}

/* The devices that hold weights or a cache or do work, with all host memory as "CPU". */
static void add_devices(const bfw_host *host, const bfw_value *buffers, bfw_value *devices)
{
    EACH_MEMBER (id, buffers) {
        const char *name = engine_is_host(id) ? "CPU" : id;
        words_add_once(host, devices, name);
    }
}

/* "2x NVIDIA GeForce RTX 3090"; NULL without a GPU. A buffer may be called "CUDA0_Split". */
static const char *name_gpus(const bfw_host *host, const bfw_value *devices, const log_reader *log)
{
    bfw_value *names = map_copy(host, case_derived(host, "gpu_names")), *counts = host->new_map();
    map_merge(host, names, log->names);
    EACH_ITEM (used, devices) {
        const char *id = host->text(used), *name = text_at(host, names, id);
        if (!engine_is_host(id) && (name || !strchr(id, '_'))) {
            name = name ? name : id;
            host->put(counts, name, host->new_integer(host->integer(host->get(counts, name)) + 1));
        }
    }
    bfw_value *parts = host->new_list();
    EACH_MEMBER (name, counts) {
        const char *count = text_at(host, counts, name);
        words_add(host, parts, text_is(count, "1") ? name : host->format("%sx %s", count, name),
                  NULL);
    }
    return host->count(parts) ? words_join(host, parts, ", ") : NULL;
}

static int64_t host_bytes(const bfw_host *host, const bfw_value *buffers)
{
    int64_t bytes = 0;
    EACH_MEMBER (id, buffers)
        EACH_MEMBER (key, host->get(buffers, id))
            bytes += engine_is_host(id) ? host->integer(host->get(host->get(buffers, id), key)) : 0;
    return bytes;
}

/* A container is charged only for the pages of a file that it is the first to read. */
static void warn_of_loose_limit(const bfw_host *host, const bfw_value *buffers, int64_t bytes)
{
    const bfw_value *limit = host->get(host->params, "memory");
    if (limit && bytes > host->integer(limit) && host->get(buffers, "CPU_Mapped"))
        host->warn(host, "the buffers exceed `memory`, which does not count mapped weights that "
                         "the machine has cached, so the run may have had more RAM and look too "
                         "fast; add --no-mmap to args");
}

const char *placement_judge(const llama_engine *build, const bfw_value *rows, const log_reader *log)
{
    const bfw_host *host = build->host;
    bfw_value *by_test = host->new_map(), *devices = host->new_list();
    const bfw_value *buffers = NULL;
    const char *fault = NULL;
    size_t index = 0;
    int64_t held = 0;
    for (const char *name = NULL; (name = host->next_key(rows, name)); index++) {
        if (index < host->count(log->tests))
            buffers = host->at(log->tests, index);
        host->put(by_test, name, buffers);
        add_devices(host, buffers, devices);
        held = (build->request->draft ? held : 0) + host_bytes(host, buffers);
        warn_of_loose_limit(host, buffers, held);
        if (!fault)
            fault = judge_test(build, name, host->get(rows, name), buffers,
                               build->request->draft && index > 0);
    }
    log_warn_of_refusals(host, log);
    if (buffers) {
        host->detail(host, "placement", devices);
        host->detail(host, "buffers", by_test);
    }
    const char *gpus = name_gpus(host, devices, log);
    if (gpus)
        host->detail(host, "device", host->new_text(gpus));
    if (gpus && !fault)
        expected_judge_attention(host, case_derived(host, "expected"), log, host->count(devices));
    return fault;
}
