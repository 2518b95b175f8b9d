#include "columns.h"

#include "kit/kit.h"
#include "label.h"

#include <math.h>
#include <string.h>
#include <strings.h>
#include <time.h>

static const column columns[] = {
    {"build_commit", COLUMN_TEXT, true},
    {"build_number", COLUMN_INTEGER, true},
    {"cpu_info", COLUMN_TEXT, true},
    {"gpu_info", COLUMN_TEXT, true},
    {"backends", COLUMN_TEXT, true, "backend"},
    {"model_filename", COLUMN_TEXT, true},
    {"model_type", COLUMN_TEXT, true, "model"},
    {"model_size", COLUMN_INTEGER, true, "size"},
    {"model_n_params", COLUMN_INTEGER, true, "params"},
    {"n_batch", COLUMN_INTEGER, true},
    {"n_ubatch", COLUMN_INTEGER, true},
    {"n_threads", COLUMN_INTEGER, true, "threads"},
    {"cpu_mask", COLUMN_TEXT, true},
    {"cpu_strict", COLUMN_BOOL, true},
    {"poll", COLUMN_INTEGER, true},
    {"type_k", COLUMN_TEXT, true},
    {"type_v", COLUMN_TEXT, true},
    {"n_gpu_layers", COLUMN_INTEGER, true, "ngl"},
    {"n_cpu_moe", COLUMN_INTEGER, true, "ncmoe"},
    {"split_mode", COLUMN_TEXT, true, "sm"},
    {"main_gpu", COLUMN_INTEGER, true},
    {"no_kv_offload", COLUMN_BOOL, true, "nkvo"},
    {"flash_attn", COLUMN_INTEGER, true, "fa"},
    {"devices", COLUMN_TEXT, true, "dev"},
    {"tensor_split", COLUMN_TEXT, true, "ts"},
    {"tensor_buft_overrides", COLUMN_TEXT, true, "ot"},
    {"defrag_thold", COLUMN_REAL, true},
    {"use_mmap", COLUMN_BOOL, false, "mmap"},
    {"use_direct_io", COLUMN_BOOL, false, "dio"},
    {"load_mode", COLUMN_TEXT, true, "lm"},
    {"lazy_mode", COLUMN_TEXT, true},
    {"embeddings", COLUMN_BOOL, true, "embd"},
    {"no_op_offload", COLUMN_INTEGER, true, "nopo"},
    {"no_host", COLUMN_BOOL, true, "noh"},
    {"fit_target", COLUMN_INTEGER, true, "fitt"},
    {"fit_min_ctx", COLUMN_INTEGER, true, "fitc"},
    {"n_prompt", COLUMN_INTEGER},
    {"n_gen", COLUMN_INTEGER},
    {"n_depth", COLUMN_INTEGER},
    {"test_time", COLUMN_TEXT},
    {"avg_ns", COLUMN_INTEGER},
    {"stddev_ns", COLUMN_INTEGER},
    {"avg_ts", COLUMN_REAL},
    {"stddev_ts", COLUMN_REAL},
    {"samples_ns", COLUMN_LIST},
    {"samples_ts", COLUMN_LIST},

    /* ik_llama.cpp's. A table spells a switch as a number, and JSON as a truth value. */
    {"mla_attn", COLUMN_UNKNOWN, true, "mla", true},
    {"attn_max_batch", COLUMN_UNKNOWN, true, "amb", true},
    {"ser", COLUMN_UNKNOWN, true, NULL, true},
    {"reuse", COLUMN_UNKNOWN, true, "gr", true},
    {"repack", COLUMN_UNKNOWN, true, "rtr"},
    {"fused_moe", COLUMN_UNKNOWN, true, "fmoe", true},
    {"grouped_er", COLUMN_UNKNOWN, true, "ger", true},
    {"defer_experts", COLUMN_UNKNOWN, true, "defer", true},
    {"use_thp", COLUMN_UNKNOWN, true, "thp", true},
    {"no_fused_up_gate", COLUMN_UNKNOWN, true, "no-fug", true},
    {"no_ooae", COLUMN_UNKNOWN, true, "no-ooae", true},
    {"override_tensor", COLUMN_TEXT},
    {"rss_hwm_mib", COLUMN_REAL},
    {"vram_delta_mib", COLUMN_REAL},

    {"backend_name", COLUMN_TEXT},
    {"op_name", COLUMN_TEXT},
    {"op_params", COLUMN_TEXT},
    {"test_mode", COLUMN_TEXT},
    {"supported", COLUMN_BOOL},
    {"passed", COLUMN_BOOL},
    {"error_message", COLUMN_TEXT},
    {"time_us", COLUMN_REAL},
    {"flops", COLUMN_REAL},
    {"bandwidth_gb_s", COLUMN_REAL},
    {"memory_kb", COLUMN_INTEGER},
    {"n_runs", COLUMN_INTEGER},
    {"device_description", COLUMN_TEXT},
    {"backend_reg_name", COLUMN_TEXT},

    {NULL, COLUMN_UNKNOWN, true},
};

enum { OLD_ALL_LAYERS = 99, NEW_ALL_LAYERS = -1 };

const column *column_find(const char *name)
{
    const column *found = columns;
    while (found->name && (found->name[0] != name[0] || strcmp(found->name, name) != 0))
        found++;
    return found;
}

const char *column_for_heading(const char *heading)
{
    for (const column *known = columns; known->name; known++)
        if (strcasecmp(known->name, heading) == 0 ||
            (known->heading && strcasecmp(known->heading, heading) == 0))
            return known->name;
    return heading;
}

static bool is_whole(double number)
{
    return fabs(number) < 0x1p63 && number == floor(number);
}

/* NaN unless the value is a finite number or a truth value. */
static double number_of(const bfw_host *host, const bfw_value *value)
{
    double number = host->number(value);
    if (isfinite(number))
        return number;
    const char *text = host->text(value);
    if (text && host->match("^(?i:true|yes|on)$", text))
        return 1;
    return text && host->match("^(?i:false|no|off)$", text) ? 0 : NAN;
}

/* Only JSON says what type an unknown column has, so elsewhere a number is taken for one. */
static const bfw_value *guess_type(const bfw_host *host, const bfw_value *value)
{
    if (host->type(value) != BFW_STRING ||
        !host->match("\\A-?(0|[1-9][0-9]{0,14})(\\.[0-9]+)?\\z", host->text(value)))
        return value;
    return strchr(host->text(value), '.') ? host->new_number(host->number(value))
                                          : host->new_integer(host->integer(value));
}

/* NULL if the value cannot have that type. */
static const bfw_value *convert(const bfw_host *host, const bfw_value *value, column_type type)
{
    uint32_t given = host->type(value);
    if (type == COLUMN_UNKNOWN)
        return guess_type(host, value);
    if (type == COLUMN_TEXT)
        return given == BFW_STRING ? value : host->new_text(host->text(value));
    if (type == COLUMN_LIST) {
        const bfw_value *list = given == BFW_STRING ? host->parse_json(host->text(value)) : value;
        return host->type(list) == BFW_LIST ? list : NULL;
    }
    if (type == COLUMN_INTEGER && (given == BFW_INT || given == BFW_BOOL))
        return value;
    double number = number_of(host, value);
    if (type == COLUMN_REAL)
        return host->new_number(number);
    if (type == COLUMN_BOOL)
        return number == 0 || number == 1 ? host->new_bool(number == 1) : NULL;
    if (!is_whole(number))
        return NULL;
    /* From here on a double rounds. */
    return host->new_integer(fabs(number) < 0x1p53 ? (int64_t)number : host->integer(value));
}

static const char *complaint(const bfw_host *host, const char *name, const bfw_value *value)
{
    static const char *const wanted[] = {[COLUMN_TEXT] = "text",
                                         [COLUMN_BOOL] = "0 or 1",
                                         [COLUMN_INTEGER] = "a whole number",
                                         [COLUMN_REAL] = "a finite number",
                                         [COLUMN_LIST] = "a list"};
    const char *shown = host->to_json(value, 0);
    bool comma = host->match("^\"-?[0-9]+,[0-9]+\"$", shown) != NULL;
    return host->format("%s is %.60s, not %s%s", name, shown, wanted[column_find(name)->type],
                        comma ? " (a decimal comma? run the engine with LC_ALL=C)" : "");
}

/* flash_attn was a boolean until -1 came to mean "auto" for it and for n_gpu_layers. */
static void type_flash_attention(const bfw_host *host, const bfw_value *row, bfw_value *typed)
{
    const bfw_value *flash = host->get(typed, "flash_attn");
    bool typed_by_engine = host->get(row, "samples_ts") != NULL;
    bool newer = host->get(typed, "load_mode") || host->integer(flash) < 0 ||
                 host->integer(host->get(typed, "n_gpu_layers")) == NEW_ALL_LAYERS;
    if (flash && !typed_by_engine && !newer)
        host->put(typed, "flash_attn", host->new_bool(host->integer(flash) != 0));
}

const char *columns_give_types(const bfw_host *host, const bfw_value *row, bfw_value **typed)
{
    *typed = host->new_map();
    EACH_MEMBER (name, row) {
        const bfw_value *value = host->get(row, name);
        column_type type = column_find(name)->type;
        bool blank = host->type(value) == BFW_STRING && !*host->text(value);
        if (!value || (blank && type != COLUMN_TEXT && type != COLUMN_UNKNOWN))
            continue;
        const bfw_value *converted = convert(host, value, type);
        if (!converted)
            return complaint(host, name, value);
        host->put(*typed, name, converted);
    }
    type_flash_attention(host, row, *typed);
    return NULL;
}

/* Truth values become 0 and 1, as flags and all formats but JSON have them. */
static const bfw_value *plain_setting(const bfw_host *host, const bfw_value *value)
{
    uint32_t type = host->type(value);
    if (type == BFW_LIST || type == BFW_MAP)
        return host->new_text(host->to_json(value, 0));
    if (type == BFW_BOOL || (type == BFW_REAL && is_whole(host->number(value))))
        return host->new_integer((int64_t)host->number(value));
    return value;
}

/* A backslash separates directories only in a path from Windows. */
static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    bool windows = !slash || (path[0] && path[1] == ':');
    const char *name = slash ? slash + 1 : path;
    const char *backslash = windows ? strrchr(name, '\\') : NULL;
    return backslash ? backslash + 1 : name;
}

/* NULL where the row has neither of the two columns that load_mode replaced. */
static const char *older_load_mode(const bfw_host *host, const bfw_value *typed)
{
    const bfw_value *mmap = host->get(typed, "use_mmap");
    const bfw_value *direct = host->get(typed, "use_direct_io");
    if (!mmap && !direct)
        return NULL;
    bool mapped = !mmap || host->integer(mmap);
    if (host->integer(direct))
        return mapped ? "mmap+dio" : "dio";
    return mapped ? "mmap" : "none";
}

bfw_value *columns_settings(const bfw_host *host, const bfw_value *typed)
{
    bfw_value *settings = host->new_map();
    EACH_MEMBER (name, typed) {
        bool is_label = text_is(name, "test") &&
                        test_label_parse(host, text_at(host, typed, name), &(test_label){0});
        if (column_find(name)->setting && !is_label)
            host->put(settings, name, plain_setting(host, host->get(typed, name)));
    }
    const char *overrides = text_at(host, typed, "override_tensor");
    if (overrides)
        host->put(settings, "tensor_buft_overrides",
                  host->new_text(*overrides ? overrides : "none"));

    const char *file = text_at(host, typed, "model_filename");
    if (file)
        host->put(settings, "model_filename", host->new_text(base_name(file)));
    if (host->integer(host->get(typed, "n_gpu_layers")) == NEW_ALL_LAYERS)
        host->put(settings, "n_gpu_layers", host->new_integer(OLD_ALL_LAYERS));
    const char *load_mode = older_load_mode(host, typed);
    if (load_mode && !host->get(typed, "load_mode"))
        host->put(settings, "load_mode", host->new_text(load_mode));
    return settings;
}

const char *columns_parse_time(const bfw_host *host, const char *text, const char *format)
{
    struct tm time = {0};
    const char *rest = text ? strptime(text, format, &time) : NULL;
    if (!rest || *rest || time.tm_year < 70)
        return NULL;
    time.tm_sec -= (int)time.tm_gmtoff;
    timegm(&time); /* carries the seconds over */
    return host->format("%04d-%02d-%02dT%02d:%02d:%02dZ", time.tm_year + 1900, time.tm_mon + 1,
                        time.tm_mday, time.tm_hour, time.tm_min, time.tm_sec);
}

const char *columns_time(const bfw_host *host, const bfw_value *row)
{
    /* The engine's form, then those of programs that save its rows again. */
    static const char *const formats[] = {"%Y-%m-%dT%T%z", "%Y-%m-%d %T%z", "%Y-%m-%dT%T",
                                          "%Y-%m-%d %T",   "%Y/%m/%d %T",   "%d.%m.%Y %T"};
    const char *text = text_at(host, row, "test_time"), *time = NULL;
    for (size_t i = 0; i < LENGTH(formats) && !time; i++)
        time = columns_parse_time(host, text, formats[i]);
    return time;
}
