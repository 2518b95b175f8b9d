/* The devices that the kernel and the machine's description tell of. */
#include "device.h"

#include "kit/kit.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { READ_BYTES = 4096 };

/* No card that can run a model has less. */
static const int64_t LARGEST_PLAIN_CARVE_OUT = 1LL << 30;

const char *system_path(const bfw_host *host, const char *path)
{
    const char *root = getenv("BFW_SYSROOT");
    const char *moved = root ? host->format("%s%s", root, path) : NULL;
    return moved && access(moved, F_OK) == 0 ? moved : path;
}

const char *system_read(const bfw_host *host, const char *path)
{
    int descriptor = open(system_path(host, path), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    char text[READ_BYTES];
    ssize_t length = read(descriptor, text, sizeof text);
    close(descriptor);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    return length < 0 ? NULL : host->format("%.*s", (int)length, text);
}

static const char *card_text(const bfw_host *host, const device *card, const char *file)
{
    return system_read(host, host->format("%s/%s", card->directory, file));
}

static int64_t card_bytes(const bfw_host *host, const device *card, const char *file)
{
    int64_t bytes = host->integer(host->new_text(card_text(host, card, file)));
    return bytes > 0 && bytes < INT64_MAX / 1024 ? bytes : 0;
}

static const char *uevent(const bfw_host *host, const device *card, const char *pattern)
{
    return text_at(host, host->match(pattern, card_text(host, card, "device/uevent")), "1");
}

/* AMD numbers its cards from 0x6600 to 0x75ff, and its APUs outside that range, but for the MI300A.
 * On an APU the "VRAM" is only what the firmware set aside, and the rest is mapped RAM. */
static void read_amd(const bfw_host *host, device *card)
{
    int64_t own = card_bytes(host, card, "device/mem_info_vram_total");
    int64_t mapped = card_bytes(host, card, "device/mem_info_gtt_total");
    unsigned id = card->pci_id;
    card->integrated = id ? id < 0x6600 || id >> 8 == 0x98 || id == 0x74a0
                          : own && (own <= LARGEST_PLAIN_CARVE_OUT || mapped > 16 * own);
    int64_t used = card_bytes(host, card, "device/mem_info_vram_used");
    card->total_bytes = own;
    if (card->integrated) {
        card->own_bytes = own;
        card->total_bytes = mapped ? own + mapped : 0;
        used += card_bytes(host, card, "device/mem_info_gtt_used");
    }
    if (used && used <= card->total_bytes)
        card->free_bytes = card->total_bytes - used;
}

/* Intel's integrated GPU is always in one slot. Mainline drivers do not tell a card's memory. */
static void read_intel(const bfw_host *host, device *card)
{
    card->total_bytes = card_bytes(host, card, "device/tile0/physical_vram_size_bytes");
    if (!card->total_bytes)
        card->total_bytes = card_bytes(host, card, "lmem_total_bytes");
    bool is_card = card->slot ? !text_is(card->slot, "0000:00:02.0")
                              : host->match("^(0b|49|4f|56|e2)", /* Max, DG1, Arc A and Arc B */
                                            host->format("%04x", card->pci_id)) != NULL;
    card->integrated = !is_card && !card->total_bytes;
}

static bool read_card(const bfw_host *host, device *card)
{
    const char *vendor = card_text(host, card, "device/vendor");
    bool amd = text_is(vendor, "0x1002");
    if (!amd && !text_is(vendor, "0x8086"))
        return false;
    const char *id = card_text(host, card, "device/device");
    const char *product = card_text(host, card, "device/product_name");
    if (!id)
        id = uevent(host, card, "^PCI_ID=\\w+:(\\w+)");
    card->vendor = amd ? "amd" : "intel";
    card->pci_id = id ? (unsigned)strtoul(id, NULL, 16) : 0;
    card->slot = uevent(host, card, "^PCI_SLOT_NAME=(\\S+)");
    card->name = product && *product
                     ? product
                     : host->format("%s GPU 0x%04x", amd ? "AMD" : "Intel", card->pci_id);
    (amd ? read_amd : read_intel)(host, card);
    card->shares_ram = card->integrated;
    return true;
}

device_list devices_of_kernel(const bfw_host *host)
{
    device_list cards = {0};
    struct dirent **entries = NULL;
    int count = scandir(system_path(host, "/sys/class/drm"), &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        device card = {.directory = host->format("/sys/class/drm/%s", entries[i]->d_name),
                       .free_bytes = -1};
        if (host->match("^card\\d+$", entries[i]->d_name) && read_card(host, &card)) {
            EACH_DEVICE (earlier, cards)
                card.index += text_is(earlier->vendor, card.vendor);
            devices_add(host, &cards, &card);
        }
        free(entries[i]);
    }
    free(entries);
    return cards;
}

bool devices_on_jetson(const bfw_host *host)
{
    return system_read(host, "/etc/nv_tegra_release") ||
           host->match("Jetson", system_read(host, "/proc/device-tree/model"));
}

static device described(const bfw_host *host, const bfw_value *gpu, device_list cards)
{
    const char *vendor = text_at(host, gpu, "vendor");
    int64_t index = host->integer(host->get(gpu, "index"));
    EACH_DEVICE (card, cards)
        if (text_is(card->vendor, vendor) && card->index == index)
            return *card;
    int64_t bytes = host->integer(host->get(gpu, "memory_bytes"));
    device other =
        device_named(host, member_text(host, gpu, "name"), NULL, bytes, (device_list){0});
    other.vendor = vendor;
    other.index = index;
    if (text_is(vendor, "amd") && bytes && bytes <= LARGEST_PLAIN_CARVE_OUT) {
        other.integrated = other.shares_ram = true;
        other.total_bytes = 0;
    }
    return other;
}

device_list devices_of_machine(const bfw_host *host)
{
    const bfw_value *machine = host->get(host->context, "machine");
    device_list cards = devices_of_kernel(host), all = {0};
    EACH_ITEM (gpu, host->get(machine, "gpus")) {
        device found = described(host, gpu, cards);
        found.nodes = host->get(gpu, "nodes");
        devices_add(host, &all, &found);
    }
    /* Older Jetsons have no nvidia-smi. */
    if (!all.count && devices_on_jetson(host)) {
        device jetson = device_named(host, "NVIDIA Tegra", NULL, 0, all);
        devices_add(host, &all, &jetson);
    }
    EACH_DEVICE (gpu, all)
        if (gpu->shares_ram && !gpu->total_bytes && text_is(gpu->vendor, "nvidia"))
            gpu->total_bytes = host->integer(host->get(machine, "ram_bytes"));
    return all;
}
