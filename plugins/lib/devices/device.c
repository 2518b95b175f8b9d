/* What a device's name tells, and which of several devices an engine takes. */
#include "device.h"

#include "kit/kit.h"

#include <stdlib.h>
#include <string.h>

static const char *const vendors[][2] = {
    {"nvidia", "(?i)nvidia|geforce|quadro|tesla|\\b(orin|xavier)\\b"},
    {"amd", "(?i)\\bamd\\b|radeon|\\bradv\\b"},
    {"intel", "(?i)intel"},
};

/* The first that matches decides. Drivers call any chip that they do not know "AMD Radeon Graphics"
 * or "Intel(R) Graphics", so the chip comes before the name. */
static const struct sign {
    const char *pattern;
    bool integrated;
} signs[] = {
    {"\\buma: 1", true},
    {"\\buma: 0", false},
    {"(?i)\\bgfx(90[29c]|1013|103[3567]|1103|115\\d)\\b|\\bRADV (RAVEN|RENOIR|VANGOGH|REMBRANDT|"
     "RAPHAEL|MENDOCINO|PHOENIX|STRIX|KRACKAN)",
     true},
    /* Panther Lake's are named like cards. */
    {"(?i)\\((ADL|RPL|MTL|ARL|LNL|PTL|TGL|RKL)\\b|Arc\\S* (Pro )?B3[79]0\\b", true},
    {"(?i)\\bgfx\\d|\\bRADV \\w|\\b(DG[12]|BMG|RX)\\b|Xe MAX|Arc\\S* (Pro )?[AB][1-9]\\d{1,2}M?\\b",
     false},
    {"(?i)Ryzen|Radeon\\S* (\\d{3,4}[MS]|Vega \\d+)\\b|Intel.*(HD|Iris|Arc\\S* (Graphics|1\\d\\d))|"
     "\\b(GB10|Orin|Xavier|Thor|Tegra|Apple|Mali|Adreno)\\b",
     true},
};

void devices_add(const bfw_host *host, device_list *list, const device *added)
{
    device *longer = host->alloc((list->count + 1) * sizeof *longer);
    if (list->count)
        memcpy(longer, list->at, list->count * sizeof *longer);
    longer[list->count++] = *added;
    list->at = longer;
}

/* Drivers keep a few percent of a card's memory to themselves. */
static bool may_be(const device *card, int64_t total_bytes)
{
    return !card->total_bytes || llabs(card->total_bytes - total_bytes) < card->total_bytes / 10;
}

static bool is_integrated(const bfw_host *host, const device *named, const char *text,
                          device_list machine)
{
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
        if (host->match(signs[i].pattern, text))
            return signs[i].integrated;
    bool has_integrated = false;
    EACH_DEVICE (known, machine) {
        if (!text_is(known->vendor, named->vendor))
            continue;
        if (!known->integrated && may_be(known, named->total_bytes))
            return false;
        has_integrated |= known->integrated;
    }
    return has_integrated;
}

device device_named(const bfw_host *host, const char *name, const char *details,
                    int64_t total_bytes, device_list machine)
{
    device named = {.name = name, .total_bytes = total_bytes, .free_bytes = -1};
    for (size_t i = 0; !named.vendor && i < sizeof vendors / sizeof *vendors; i++)
        if (host->match(vendors[i][1], name))
            named.vendor = vendors[i][0];
    const char *text = host->format("%s %s", name, details ? details : "");
    named.integrated = is_integrated(host, &named, text, machine);
    named.shares_ram = named.integrated;
    EACH_DEVICE (known, machine)
        if (named.integrated && known->integrated && text_is(known->vendor, named.vendor))
            named.own_bytes = known->own_bytes;
    return named;
}

device_list devices_preferred(const bfw_host *host, device_list all)
{
    device_list discrete = {0};
    EACH_DEVICE (gpu, all)
        if (!gpu->integrated)
            devices_add(host, &discrete, gpu);
    return discrete.count || !all.count ? discrete : (device_list){all.at, 1};
}

/* Vendors come in the machine's order. An earlier one of unknown memory is not outranked. */
static const char *best_vendor(const bfw_host *host, device_list all)
{
    device_list preferred = devices_preferred(host, all);
    const char *best = NULL;
    int64_t most = -1;
    for (size_t i = 0; i < sizeof vendors / sizeof *vendors && most != 0; i++) {
        int64_t bytes = -1;
        EACH_DEVICE (gpu, preferred)
            if (text_is(gpu->vendor, vendors[i][0]))
                bytes = (bytes < 0 ? 0 : bytes) + gpu->total_bytes;
        if (bytes > most) {
            best = vendors[i][0];
            most = bytes;
        }
    }
    return best;
}

device_list devices_of_vendor(const bfw_host *host, device_list all, const char *vendor)
{
    device_list own = {0};
    vendor = vendor ? vendor : best_vendor(host, all);
    EACH_DEVICE (gpu, all)
        if (text_is(gpu->vendor, vendor))
            devices_add(host, &own, gpu);
    return devices_preferred(host, own);
}
