#include "image.h"

#include "client.h"
#include "devices/device.h"
#include "kit/kit.h"

/* By the first byte of the PCI id. SYCL drives Intel's GPUs from the 11th generation on, and Vulkan
 * those from the 5th. */
static const char *variant_for_intel(const bfw_host *host, const device *gpu)
{
    const char *id = host->format("%04x", gpu->pci_id);
    if (host->match("^0[14acdf]", id))
        return "";
    return host->match("^(16|19|1a|22|31|3e|45|4e|59|5a|87|8a|9b)", id) ? "-vulkan" : "-intel";
}

static const char *variant_for(const bfw_host *host, const device *gpu)
{
    if (text_is(gpu->vendor, "nvidia")) /* these came after the CUDA 12 of the plain image */
        return host->match("\\b(GB10|G?B300|Thor)\\b", gpu->name) ? "-cuda13" : "-cuda";
    /* Vulkan drives every AMD GPU, and ROCm only some. */
    return text_is(gpu->vendor, "intel") ? variant_for_intel(host, gpu) : "-vulkan";
}

const char *image_name(const bfw_host *host)
{
    const char *image = text_at(host, host->params, "image");
    if (!text_is(image, "auto"))
        return image;
    const bfw_value *chosen = host->memo_get(host, "automatic image");
    if (!chosen) {
        device_list gpus = devices_of_vendor(host, devices_of_machine(host), NULL);
        chosen = host->new_text(host->format("ghcr.io/ggml-org/llama.cpp:full%s",
                                             gpus.count ? variant_for(host, gpus.at) : ""));
        host->memo_put(host, "automatic image", chosen);
    }
    return host->text(chosen);
}

static const char *memo_key(const bfw_host *host)
{
    return host->format("image %s %s", client_name(host), image_name(host));
}

static const bfw_value *remember_fault(const bfw_host *host, const char *fault)
{
    bfw_value *state = host->new_map();
    host->put(state, "fault", host->new_text(fault));
    host->memo_put(host, memo_key(host), state);
    return state;
}

/* A map with `id` and `bytes`, or with `fault`, or with neither; NULL if interrupted. */
static const bfw_value *inspect(const bfw_host *host)
{
    const char *const args[] = {"image",          "inspect", "--format", "{{.Id}} {{.Size}}",
                                image_name(host), NULL};
    const bfw_process *process;
    int32_t status = client_query(host, args, &process);
    if (status == BFW_CANCELLED)
        return NULL;
    const bfw_value *state = host->match("^(?<id>\\S+)(?: (?<bytes>\\d+))?", process->out);
    if (status == BFW_OK && state) {
        host->memo_put(host, memo_key(host), state);
        return state;
    }
    bool absent = host->match("(?i)no such (image|object)|image not known", process->err);
    return remember_fault(host, absent ? NULL : client_explain(host, process));
}

int32_t image_find(const bfw_host *host, const char **id, const char **fault)
{
    const bfw_value *state = host->memo_get(host, memo_key(host));
    if (!state)
        state = inspect(host);
    *id = text_at(host, state, "id");
    *fault = text_at(host, state, "fault");
    return !state ? BFW_CANCELLED : *id ? BFW_OK : BFW_PENDING;
}

typedef struct pulling {
    const char *what;
    double layers, done;
} pulling;

/* Without a terminal, the client reports whole layers only. */
static void count_layers(const bfw_host *host, void *user, int32_t stream, const char *line)
{
    (void)stream;
    pulling *state = user;
    state->layers += host->match(": (Pulling fs layer|Already exists)$", line) != NULL;
    state->done += host->match(": (Pull complete|Already exists)$", line) != NULL;
    host->progress(host, state->what, state->done, state->layers, "layers");
}

static const bfw_value *pull(const bfw_host *host)
{
    const char *client = client_name(host), *image = image_name(host);
    pulling progress = {host->format("pulling %s", image)};
    const bfw_process *process;
    host->progress(host, progress.what, 0, 0, "layers");
    int32_t status =
        host->exec(host,
                   &(bfw_command){.size = sizeof(bfw_command),
                                  .argv = (const char *const[]){client, "pull", image, NULL},
                                  .flags = BFW_UNMEASURED | BFW_OWN_ENVIRONMENT,
                                  .on_line = count_layers,
                                  .user = &progress},
                   &process);
    if (status == BFW_CANCELLED)
        return NULL;
    if (status != BFW_OK)
        return remember_fault(
            host, host->format("cannot pull %s: %s", image, client_explain(host, process)));
    const bfw_value *state = inspect(host);
    if (host->get(state, "id"))
        host->own(host, "image", image, host->integer(host->get(state, "bytes")),
                  (const char *const[]){client, "rmi", image, NULL});
    else if (state && !host->get(state, "fault"))
        return remember_fault(host, host->format("%s is not there after its pull", image));
    return state;
}

int32_t image_fetch(const bfw_host *host, const char **id)
{
    const char *fault;
    int32_t status = image_find(host, id, &fault);
    if (status == BFW_PENDING && !fault) {
        /* Someone else may have pulled it since the plan; then it is not bfw's to prune. */
        const bfw_value *state = inspect(host);
        if (state && !host->get(state, "id") && !host->get(state, "fault"))
            state = pull(host);
        status = state ? image_find(host, id, &fault) : BFW_CANCELLED;
    }
    return status == BFW_PENDING ? host->stop(host, BFW_FAILED, fault) : status;
}
