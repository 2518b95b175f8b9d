#include "devices.h"

#include "client.h"
#include "devices/device.h"
#include "image.h"
#include "kit/kit.h"

#include <grp.h>
#include <sched.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_rootless(const bfw_host *host)
{
    return getuid() != 0 && client_is_rootless(host);
}

static void add_once(const bfw_host *host, bfw_value *words, const char *option, const char *value)
{
    for (const char *const *word = host->words(words); *word; word++)
        if (text_is(word[0], option) && text_is(word[1], value))
            return;
    words_add(host, words, option, value);
}

/* By number: the image's names mean other groups. */
static void add_group(const bfw_host *host, bfw_value *words, gid_t group)
{
    if (group != 0 && !is_rootless(host))
        add_once(host, words, "--group-add", host->format("%u", (unsigned)group));
}

/* As the user, it reads what the user can (root cannot, on NFS), and writes files that they own. */
void devices_add_user(const bfw_host *host, bfw_value *words)
{
    if (getuid() == 0)
        return;
    if (is_rootless(host)) {
        if (client_is_podman(host))
            words_add(host, words, "--group-add", "keep-groups");
        return;
    }
    words_add(host, words, "--user", host->format("%u:%u", (unsigned)getuid(), (unsigned)getgid()));
    words_add(host, words, "--env", "HOME=/tmp");
    int count = getgroups(0, NULL);
    gid_t *groups = host->alloc((size_t)(count + 1) * sizeof *groups);
    count = getgroups(count, groups);
    for (int i = 0; i < count; i++)
        if (groups[i] != getgid())
            add_group(host, words, groups[i]);
}

/* A container is the daemon's child, and would escape the mask that ${host.cores} counts. */
void devices_add_cpus(const bfw_host *host, bfw_value *words)
{
    cpu_set_t mask;
    if (sched_getaffinity(0, sizeof mask, &mask) != 0 ||
        CPU_COUNT(&mask) >= sysconf(_SC_NPROCESSORS_ONLN) || is_rootless(host))
        return;
    bfw_value *cpus = host->new_list();
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &mask))
            host->push(cpus, host->new_integer(cpu));
    words_add(host, words, "--cpuset-cpus", words_join(host, cpus, ","));
}

static void add_node(const bfw_host *host, bfw_value *words, const char *node)
{
    struct stat status;
    add_once(host, words, "--device", node);
    if (stat(node, &status) == 0)
        add_group(host, words, status.st_gid);
}

static void add_nvidia(const bfw_host *host, bfw_value *words)
{
    const char *own = words_join(host, host->get(host->params, "docker_args"), " ");
    if (host->match("(^| )--gpus[ =]|nvidia\\.com/gpu=", own))
        return;
    if (client_is_podman(host)) {
        add_once(host, words, "--device", "nvidia.com/gpu=all");
    } else if (devices_on_jetson(host)) { /* its toolkit refuses --gpus alone */
        add_once(host, words, "--runtime", "nvidia");
        add_once(host, words, "--env", "NVIDIA_VISIBLE_DEVICES=all");
    } else {
        add_once(host, words, "--gpus", "all");
    }
    if (strstr(image_name(host), "vulkan")) /* the toolkit's default leaves out its driver */
        add_once(host, words, "--env", "NVIDIA_DRIVER_CAPABILITIES=all");
}

static void add_drm(const bfw_host *host, bfw_value *words, const device *gpu)
{
    static const char *const groups[] = {"video", "render"};
    const bfw_value *nodes = gpu->nodes;
    bool rocm = host->match("(?i)rocm", image_name(host)) ||
                (!strstr(image_name(host), "vulkan") && access("/dev/kfd", F_OK) == 0);
    if (rocm && text_is(gpu->vendor, "amd"))
        add_node(host, words, "/dev/kfd");
    if (!host->count(nodes))
        add_node(host, words, "/dev/dri");
    for (const char *const *node = host->words(nodes); *node; node++)
        add_node(host, words, *node);
    for (size_t i = 0; i < sizeof groups / sizeof *groups; i++) {
        const struct group *group = getgrnam(groups[i]);
        if (group)
            add_group(host, words, group->gr_gid);
    }
}

static const char *vendor_of_image(const bfw_host *host)
{
    const char *image = image_name(host);
    return host->match("(?i)cuda[^/]*$", image)           ? "nvidia"
           : host->match("(?i)rocm[^/]*$", image)         ? "amd"
           : host->match("(?i)(intel|sycl)[^/]*$", image) ? "intel"
                                                          : NULL;
}

void devices_add_gpus(const bfw_host *host, bfw_value *words)
{
    device_list all = devices_of_machine(host);
    device_list chosen = devices_of_vendor(host, all, vendor_of_image(host));
    EACH_DEVICE (gpu, all) {
        if (!chosen.count || !text_is(gpu->vendor, chosen.at->vendor))
            continue;
        if (text_is(gpu->vendor, "nvidia"))
            add_nvidia(host, words);
        else
            add_drm(host, words, gpu);
    }
}
