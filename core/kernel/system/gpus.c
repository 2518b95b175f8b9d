#include "system/gpus.h"

#include "base/words.h"
#include "system/process.h"
#include "system/sysfs.h"

#define DRM "/sys/class/drm"
enum { QUERY_LIMIT_S = 30, MIB = 1 << 20 };

static char *query(const char *const *argv)
{
    failure ignored; /* no tool, no driver and no device all mean: no such GPU */
    return process_output(argv, QUERY_LIMIT_S, &ignored);
}

/* The rows of an nvidia-smi query, each a list of fields. */
static json_t *query_nvidia(const char *fields)
{
    AUTO_FREE char *output =
        query((const char *[]){"nvidia-smi", fields, "--format=csv,noheader,nounits", NULL});
    AUTO_JSON json_t *lines = words_split(output, "\n");
    json_t *rows = json_array();
    EACH_ITEM (line, lines)
        value_push(rows, words_split(json_string_value(line), ","));
    return rows;
}

static json_t *amount(const char *text, int64_t unit)
{
    int64_t number;
    bool known = text_to_integer(text, &number) && number > 0 && number < INT64_MAX / unit;
    return known ? json_integer(number * unit) : json_null();
}

static json_t *add_gpu(json_t *gpus, const char *vendor, const char *name, json_t *memory,
                       const char *driver)
{
    int index = 0;
    EACH_ITEM (gpu, gpus)
        index += text_equal(value_get_text(gpu, "vendor"), vendor);
    json_t *gpu =
        json_pack("{s:s, s:i, s:o, s:o, s:o, s:[]}", "vendor", vendor, "index", index, "name",
                  value_text(name), "memory_bytes", memory, "driver", value_text(driver), "nodes");
    value_push(gpus, gpu);
    return gpu;
}

static void add_nvidia(json_t *gpus)
{
    AUTO_JSON json_t *rows = query_nvidia("--query-gpu=index,name,memory.total,driver_version");
    int64_t index;
    EACH_ITEM (row, rows)
        if (json_array_size(row) >= 3 && text_to_integer(value_text_at(row, 0), &index))
            add_gpu(gpus, "nvidia", value_text_at(row, 1), amount(value_text_at(row, 2), MIB),
                    value_text_at(row, 3));
}

static json_t *card_memory(const char *card)
{
    static const char *const files[] = {
        "device/mem_info_vram_total", "device/tile0/physical_vram_size_bytes", "lmem_total_bytes"};
    for (size_t i = 0; i < LENGTH(files); i++) {
        AUTO_FREE char *text = sysfs_read(DRM "/%s/%s", card, files[i]);
        if (text)
            return amount(text, 1);
    }
    return json_null();
}

static void add_card(json_t *gpus, const char *card)
{
    AUTO_FREE char *vendor_id = sysfs_read(DRM "/%s/device/vendor", card);
    bool amd = text_equal(vendor_id, "0x1002");
    if (!amd && !text_equal(vendor_id, "0x8086"))
        return;
    AUTO_FREE char *product = sysfs_read(DRM "/%s/device/product_name", card);
    AUTO_FREE char *device_id = sysfs_read(DRM "/%s/device/device", card);
    AUTO_FREE char *generic = text_format("%s GPU%s%s", amd ? "AMD" : "Intel", device_id ? " " : "",
                                          text_or(device_id, ""));
    /* A driver that is part of the kernel has the kernel's version. */
    AUTO_FREE char *module = sysfs_read(DRM "/%s/device/driver/module/version", card);
    AUTO_FREE char *kernel = sysfs_read("/proc/sys/kernel/osrelease");
    json_t *gpu = add_gpu(gpus, amd ? "amd" : "intel", product && *product ? product : generic,
                          card_memory(card), text_or(module, kernel));
    AUTO_JSON json_t *nodes = sysfs_list(DRM "/%s/device/drm", card);
    EACH_ITEM (node, nodes)
        if (!text_starts(json_string_value(node), "control"))
            value_push(value_get(gpu, "nodes"),
                       value_format("/dev/dri/%s", json_string_value(node)));
}

/* For where sysfs is hidden, as in some containers. */
static void add_from_rocm_smi(json_t *gpus)
{
    EACH_ITEM (gpu, gpus)
        if (text_equal(value_get_text(gpu, "vendor"), "amd"))
            return;
    AUTO_FREE char *output =
        query((const char *[]){"rocm-smi", "--showmeminfo", "vram", "--json", NULL});
    AUTO_JSON json_t *cards = value_parse(output);
    EACH_MEMBER (name, card, cards)
        if (text_starts(name, "card"))
            add_gpu(gpus, "amd", "AMD GPU",
                    amount(value_get_text(card, "VRAM Total Memory (B)"), 1), NULL);
}

json_t *gpus_detect(void)
{
    json_t *gpus = json_array();
    add_nvidia(gpus);
    AUTO_JSON json_t *entries = sysfs_list(DRM);
    EACH_ITEM (entry, entries) {
        const char *name = json_string_value(entry);
        if (text_starts(name, "card") && !strchr(name, '-'))
            add_card(gpus, name);
    }
    add_from_rocm_smi(gpus);
    return gpus;
}

/* Spelt out here, and never to be reworded: machine ids and stored fingerprints hold this text. */
static void add_memory(buffer *out, double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < LENGTH(units); unit++)
        bytes /= 1024;
    buffer_format(out, " %.*f %s", unit > 0, bytes, units[unit]);
}

char *gpus_describe(const json_t *gpus, bool with_driver)
{
    AUTO_JSON json_t *counts = json_object();
    EACH_ITEM (gpu, gpus) {
        AUTO_BUFFER buffer kind = {0};
        buffer_text(&kind, value_get_text(gpu, "name"));
        if (value_get(gpu, "memory_bytes"))
            add_memory(&kind, value_get_number(gpu, "memory_bytes", 0));
        if (with_driver && value_get(gpu, "driver"))
            buffer_format(&kind, " (driver %s)", value_get_text(gpu, "driver"));
        const char *key = buffer_view(&kind);
        value_set(counts, key, json_integer(value_get_integer(counts, key) + 1));
    }
    buffer out = {0};
    EACH_MEMBER (kind, count, counts) {
        buffer_separate(&out, ", ");
        if (json_integer_value(count) > 1)
            buffer_format(&out, "%lldx ", json_integer_value(count));
        buffer_text(&out, kind);
    }
    return buffer_take(&out);
}
