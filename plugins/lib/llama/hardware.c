#include "hardware.h"

#include "kit/kit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { QUERY_TIMEOUT_S = 30 };
static const int64_t DEFAULT_RESERVE = 1LL << 30;

static int64_t size_or(const bfw_host *host, const char *name, int64_t fallback)
{
    const bfw_value *given = host->get(host->params, name);
    return given ? host->integer(given) : fallback;
}

/* An AMD GPU that is larger than the RAM has the difference from the firmware. */
static int64_t own_bytes(const device *gpu, int64_t ram)
{
    bool untold = !gpu->own_bytes && text_is(gpu->vendor, "amd") && gpu->total_bytes > ram;
    return untold ? gpu->total_bytes - ram : gpu->own_bytes;
}

static void add_up(hardware *have)
{
    bool known = true, shared = false;
    EACH_DEVICE (gpu, have->used) {
        known &= gpu->total_bytes > 0;
        shared |= gpu->shares_ram;
        have->real_vram += gpu->total_bytes;
        have->own_vram += gpu->shares_ram ? own_bytes(gpu, have->ram) : gpu->total_bytes;
        if (gpu->free_bytes >= 0 && gpu->free_bytes < gpu->total_bytes)
            have->held_vram += gpu->total_bytes - gpu->free_bytes;
    }
    if (!known)
        have->real_vram = have->held_vram = 0;
    if (!shared)
        have->own_vram = INT64_MAX;
    have->gpus = have->used.count ? have->used.count : 1;
}

/* Only the driver knows how much of the RAM it would take, and only the build which cards it has.
 */
static bool awaits_build(const llama_engine *build, const hardware *have, device_list machine)
{
    size_t usable = devices_preferred(build->host, machine).count;
    return !build->id && (have->own_vram != INT64_MAX ||
                          usable > devices_preferred(build->host, have->detected).count);
}

/* With the integrated one, which `gpus` may name. */
static device_list of_best_vendor(const bfw_host *host, device_list machine)
{
    device_list best = devices_of_vendor(host, machine, NULL), own = {0};
    EACH_DEVICE (gpu, machine)
        if (best.count && text_is(gpu->vendor, best.at->vendor))
            devices_add(host, &own, gpu);
    return own;
}

/* nvidia-smi's lines of "INDEX, MiB", as they were at the campaign's start. */
static const char *nvidia_free(const bfw_host *host)
{
    static const char *const query[] = {"nvidia-smi", "--query-gpu=index,memory.free",
                                        "--format=csv,noheader,nounits", NULL};
    const bfw_value *known = host->memo_get(host, query[1]);
    if (!known) {
        const bfw_process *answer;
        host->exec(host,
                   &(bfw_command){.size = sizeof(bfw_command),
                                  .argv = query,
                                  .flags = BFW_UNMEASURED | BFW_OWN_ENVIRONMENT,
                                  .timeout_s = QUERY_TIMEOUT_S},
                   &answer);
        host->memo_put(host, query[1], known = host->new_text(answer->out ? answer->out : ""));
    }
    return host->text(known);
}

/* For a build that lists no devices. Where a variable hides some, it is not known which are meant,
 * and a stranger's job on one of the others must not count. */
static device_list used_of_machine(const llama_engine *build, device_list detected)
{
    const bfw_host *host = build->host;
    const request *asked = build->request;
    device_list used = devices_preferred(host, gpus_numbered(host, detected, asked->gpus));
    const char *env = host->to_json(host->get(host->context, "case_env"), 0);
    bool certain = build->id && !gpus_are_elsewhere(build) && asked->offload != OFFLOAD_NONE &&
                   !host->match("_VISIBLE_DEVICES", env);
    EACH_DEVICE (gpu, used) {
        const char *line = host->format("^%d, ([0-9]{1,9})$", (int)gpu->index);
        const bfw_value *mib = certain && text_is(gpu->vendor, "nvidia")
                                   ? host->get(host->match(line, nvidia_free(host)), "1")
                                   : NULL;
        if (mib || !certain)
            gpu->free_bytes = mib ? host->integer(mib) << 20 : -1;
    }
    return used;
}

int32_t hardware_read(const llama_engine *build, hardware *out)
{
    const bfw_host *host = build->host;
    const bfw_value *ram = host->get(host->get(host->context, "machine"), "ram_bytes");
    device_list machine = devices_of_machine(host);
    *out = (hardware){.detected = of_best_vendor(host, machine),
                      .ram = size_or(host, "ram", host->integer(ram)),
                      .reserve = size_or(host, "reserve", DEFAULT_RESERVE)};
    int32_t status = gpus_list(build, &out->listed);
    if (status != BFW_OK)
        return status;
    out->used = out->listed.seen.count ? gpus_used(build, out->listed.seen)
                                       : used_of_machine(build, out->detected);
    add_up(out);
    out->vram = awaits_build(build, out, machine) ? 0 : out->real_vram;
    out->has_gpu = out->listed.seen.count || out->detected.count || gpus_are_elsewhere(build);
    if (host->get(host->params, "vram")) { /* a card that is all the case's own */
        out->vram = size_or(host, "vram", 0);
        out->has_gpu = out->vram > 0;
        out->held_vram = 0;
        out->own_vram = INT64_MAX;
    }
    return BFW_OK;
}

static void take(int64_t *memory, int64_t bytes)
{
    if (*memory > 0) /* 0 stands for unknown */
        *memory = *memory > bytes ? *memory - bytes : 1;
}

void hardware_set_aside(hardware *have, int64_t bytes, bool on_gpu)
{
    if (on_gpu)
        take(&have->vram, bytes);
    if (!on_gpu || have->own_vram != INT64_MAX)
        take(&have->ram, bytes);
}

int32_t hardware_require_gpu(const llama_engine *build, const hardware *have)
{
    const bfw_host *host = build->host;
    const bfw_value *gpus = build->request->gpus;
    if (!have->has_gpu)
        return host->stop(host, BFW_SKIPPED, "no GPU was found; if there is one, set vram");
    device_list seen = have->listed.seen;
    size_t found = seen.count ? devices_preferred(host, seen).count : have->used.count;
    bool known = seen.count || (have->detected.count && (build->id || have->vram));
    if (known && found < host->count(gpus) && !host->get(host->params, "vram"))
        return host->stop(host, BFW_SKIPPED,
                          host->format("gpus = \"%s\" names a GPU that is not here; they count "
                                       "from 0, and without an integrated one beside a card",
                                       words_join(host, gpus, ",")));
    return BFW_OK;
}

const char *hardware_fallback(const hardware *have)
{
    if (!have->listed.told || have->listed.seen.count)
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
