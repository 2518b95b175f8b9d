#include "gpus.h"

#include "kit/kit.h"

#include <string.h>

static const char LISTED[] =
    "^ +(?<id>(?:\\S*?(?<number>[0-9]*))): (?<name>.*) \\((?<total>[0-9]{1,9}) MiB, "
    "(?:(?<free>[0-9]{1,9}) MiB free)?";
static const char TESTED[] = "^Backend [0-9]+/[0-9]+(?:: | \\()(?<id>[^\\s)]+)";

bool gpus_are_elsewhere(const llama_engine *build)
{
    const bfw_host *host = build->host;
    return host->count(host->get(host->params, "wrap")) ||
           host->get(build->request->flags, "--rpc");
}

/* A backend introduces its devices, as in "0 = NAME (radv) | uma: 1" or "Device 0: NAME, gfx1151".
 */
static const char *introduction(const bfw_host *host, const char *log, const bfw_value *listed)
{
    const char *pattern =
        host->format("\\b%s(?: =|:) \\Q%s\\E(.*)", member_text(host, listed, "number"),
                     member_text(host, listed, "name"));
    return host->check_regex(pattern, NULL) ? NULL : text_at(host, host->match(pattern, log), "1");
}

static device_list read_devices(const bfw_host *host, const bfw_value *answer, const char *pattern)
{
    device_list seen = {0}, machine = devices_of_machine(host);
    EACH_ITEM (line, words_split(host, text_at(host, answer, "out"), "\r\n")) {
        const bfw_value *listed = host->match(pattern, host->text(line));
        if (!listed || engine_is_host(text_at(host, listed, "id")))
            continue;
        device gpu = device_named(host, member_text(host, listed, "name"),
                                  introduction(host, text_at(host, answer, "err"), listed),
                                  host->integer(host->get(listed, "total")) << 20, machine);
        gpu.id = text_at(host, listed, "id");
        /* A backend that does not know what is free says 0. */
        int64_t free_bytes = host->integer(host->get(listed, "free")) << 20;
        gpu.free_bytes = free_bytes ? free_bytes : -1;
        devices_add(host, &seen, &gpu);
    }
    return seen;
}

int32_t gpus_list(const llama_engine *build, gpu_listing *out)
{
    /* test-backend-ops names each device, even where -b lets it test none. */
    static const char *const of_ops[] = {"perf", "-b", "none", NULL};
    static const char *const of_others[] = {"--list-devices", NULL};
    const bfw_host *host = build->host;
    const bfw_value *flags, *answer;
    bool ops = build->request->ops;
    *out = (gpu_listing){0};
    if (!build->id || gpus_are_elsewhere(build) || build->request->offload == OFFLOAD_NONE)
        return BFW_OK;
    int32_t status = ops ? BFW_OK : engine_flags(build, &flags);
    if (status != BFW_OK || (!ops && !host->get(flags, "--list-devices")))
        return status;
    status = engine_ask(build, build->request->program, ops ? of_ops : of_others, &answer);
    if (status != BFW_OK)
        return status;
    out->told = strstr(member_text(host, answer, "out"), ops ? "Backend 1/" : "Available devices:");
    out->seen = read_devices(host, answer, ops ? TESTED : LISTED);
    return BFW_OK;
}

static const char *backend_of(const bfw_host *host, const device *gpu)
{
    return host->format("%.*s", (int)strcspn(gpu->id, "0123456789"), gpu->id);
}

/* A card that two backends can drive is listed twice, and the first backend gets it. */
static bool is_taken(const bfw_host *host, device_list taken, const device *gpu)
{
    EACH_DEVICE (earlier, taken)
        if (!text_is(backend_of(host, earlier), backend_of(host, gpu)) &&
            earlier->integrated == gpu->integrated &&
            (!earlier->vendor || !gpu->vendor || text_is(earlier->vendor, gpu->vendor)))
            return true;
    return false;
}

static device_list used_by_default(const bfw_host *host, device_list seen)
{
    device_list distinct = {0};
    EACH_DEVICE (gpu, seen)
        if (!is_taken(host, distinct, gpu))
            devices_add(host, &distinct, gpu);
    return devices_preferred(host, distinct);
}

static device_list used_by_name(const bfw_host *host, device_list seen, const char *names)
{
    device_list used = {0};
    EACH_ITEM (name, words_split(host, names, "/"))
        EACH_DEVICE (gpu, seen)
            if (text_is(gpu->id, host->text(name)))
                devices_add(host, &used, gpu);
    return used;
}

static const char *only_value(const llama_engine *build, const char *name)
{
    const bfw_value *flags = build->request->flags;
    return flags_count(build->host, flags, name) == 1 ? flags_first(build->host, flags, name)
                                                      : NULL;
}

/* "-sm none" leaves the main GPU alone, and -ts those with a share. */
static bool gets_layers(const llama_engine *build, size_t position)
{
    const bfw_host *host = build->host;
    const char *split = only_value(build, "-ts");
    if (text_is(only_value(build, "-sm"), "none"))
        return position == (size_t)host->integer(host->new_text(only_value(build, "-mg")));
    return !host->match("[1-9]", split) ||
           host->match("[1-9]", host->text(host->at(words_split(host, split, "/"), position)));
}

device_list gpus_used(const llama_engine *build, device_list seen)
{
    const bfw_host *host = build->host;
    const char *names = only_value(build, "-dev");
    device_list offered = names && !text_is(names, "auto") ? used_by_name(host, seen, names)
                                                           : used_by_default(host, seen);
    device_list used = {0};
    for (size_t i = 0; i < offered.count; i++)
        if (gets_layers(build, i))
            devices_add(host, &used, &offered.at[i]);
    return used;
}

device_list gpus_numbered(const bfw_host *host, device_list all, const bfw_value *indexes)
{
    device_list counted = devices_preferred(host, all), named = {0};
    if (!indexes)
        return counted;
    EACH_ITEM (index, indexes)
        if ((size_t)host->integer(index) >= counted.count)
            counted = all;
    EACH_ITEM (index, indexes)
        if ((size_t)host->integer(index) < counted.count)
            devices_add(host, &named, &counted.at[host->integer(index)]);
    return named;
}

/* The positions, in the backend's own list, of the devices that `indexes` names. */
static const bfw_value *positions_in(const bfw_host *host, const char *backend, device_list seen,
                                     const bfw_value *indexes)
{
    device_list own = {0};
    EACH_DEVICE (gpu, seen) {
        if (text_is(backend_of(host, gpu), backend)) {
            gpu->index = (int64_t)own.count;
            devices_add(host, &own, gpu);
        }
    }
    device_list named = gpus_numbered(host, own, indexes);
    bfw_value *positions = host->new_list();
    EACH_DEVICE (gpu, named)
        host->push(positions, host->new_integer(gpu->index));
    return named.count == host->count(indexes) ? positions : indexes;
}

/* They count among the devices that are visible already, as under a job scheduler. */
static const char *narrowed(const bfw_host *host, const bfw_value *positions, const char *variable)
{
    const char *inherited = text_at(host, host->get(host->context, "case_env"), variable);
    if (!inherited)
        return words_join(host, positions, ",");
    const bfw_value *visible = words_split(host, inherited, ", ");
    bfw_value *chosen = host->new_list();
    EACH_ITEM (position, positions)
        if ((size_t)host->integer(position) < host->count(visible))
            host->push(chosen, host->at(visible, (size_t)host->integer(position)));
    return words_join(host, chosen, ",");
}

int32_t gpus_select(llama_engine *build, bool *renumbered)
{
    static const struct selector {
        const char *backend, *variable, *prefix;
    } selectors[] = {
        {"CUDA", "CUDA_VISIBLE_DEVICES"},
        {"ROCm", "HIP_VISIBLE_DEVICES"},
        {"Vulkan", "GGML_VK_VISIBLE_DEVICES"},
        {"SYCL", "ONEAPI_DEVICE_SELECTOR", "level_zero:"},
    };
    const bfw_host *host = build->host;
    const bfw_value *indexes = build->request->gpus;
    bfw_value *selection = host->new_list();
    build->selection = selection;
    *renumbered = false;
    if (!indexes || build->request->offload == OFFLOAD_NONE)
        return BFW_OK;
    gpu_listing all;
    int32_t status = gpus_list(build, &all);
    for (size_t i = 0; i < sizeof selectors / sizeof *selectors; i++) {
        const struct selector *of = &selectors[i];
        const bfw_value *positions = positions_in(host, of->backend, all.seen, indexes);
        const char *joined = words_join(host, positions, ",");
        *renumbered |= !text_is(joined, words_join(host, indexes, ","));
        words_add(host, selection,
                  of->prefix ? host->format("%s=%s%s", of->variable, of->prefix, joined)
                             : host->format("%s=%s", of->variable,
                                            narrowed(host, positions, of->variable)),
                  NULL);
    }
    /* CUDA would count from the fastest card, where nvidia-smi counts along the bus. */
    if (!host->get(host->get(host->context, "case_env"), "CUDA_DEVICE_ORDER"))
        words_add(host, selection, "CUDA_DEVICE_ORDER=PCI_BUS_ID", NULL);
    return status;
}
