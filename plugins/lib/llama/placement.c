#include "placement.h"

#include "flags.h"
#include "kit/kit.h"

static const char FALLBACK[] =
    "this case is for a GPU, but %s ran on the CPU; use a build or image for this GPU and check "
    "its driver, or set offload = \"none\"";

/* The first GPU with a buffer of that kind, or with `kind` NULL of any that is not empty. */
static const char *gpu_with(const bfw_host *host, const bfw_value *buffers, const char *kind)
{
    for (const char *device = NULL; (device = host->next_key(buffers, device));) {
        const bfw_value *sizes = host->get(buffers, device);
        for (const char *key = NULL; !engine_is_host(device) && (key = host->next_key(sizes, key));)
            if (kind ? text_is(key, kind) : host->integer(host->get(sizes, key)) > 0)
                return device;
    }
    return NULL;
}

static const char *judge_test(const llama_engine *build, const char *name, const bfw_value *row,
                              const bfw_value *buffers)
{
    const bfw_host *host = build->host;
    const request *asked = build->request;
    if (asked->offload == OFFLOAD_NONE ||
        text_is(flags_first(host, asked->flags, "-dev"), "none")) {
        const char *gpu = gpu_with(host, buffers, NULL);
        return gpu ? host->format("this case is for the CPU alone, but %s used %s; use a build "
                                  "without that backend, or hide the device",
                                  name, gpu)
                   : NULL;
    }
    const bfw_value *derived = host->get(host->context, "derived");
    if (text_is(text_at(host, row, "n_gpu_layers"), "0") || gpu_with(host, buffers, "model_bytes"))
        return NULL;
    if (!host->integer(host->get(derived, "for_gpu"))) {
        if (buffers && host->integer(host->get(derived, "idle_gpu")))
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
    for (const char *device = NULL; (device = host->next_key(buffers, device));) {
        const char *name = engine_is_host(device) ? "CPU" : device;
        if (!words_have(host, devices, name))
            words_add(host, devices, name, NULL);
    }
}

const char *placement_judge(const llama_engine *build, const bfw_value *rows, const log_reader *log)
{
    const bfw_host *host = build->host;
    bfw_value *by_test = host->new_map(), *devices = host->new_list();
    const bfw_value *buffers = NULL;
    const char *fault = NULL;
    size_t index = 0;
    for (const char *name = NULL; (name = host->next_key(rows, name)); index++) {
        if (index < host->count(log->tests))
            buffers = host->at(log->tests, index);
        host->put(by_test, name, buffers);
        add_devices(host, buffers, devices);
        if (!fault)
            fault = judge_test(build, name, host->get(rows, name), buffers);
    }
    if (buffers) {
        host->detail(host, "placement", devices);
        host->detail(host, "buffers", by_test);
    }
    return fault;
}
