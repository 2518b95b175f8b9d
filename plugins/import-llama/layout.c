#include "layout.h"

#include "kit/kit.h"
#include "llama-rows/record.h"

#include <stdlib.h>
#include <string.h>

/* The script's columns in its order, then those that llama-bench has gained since. */
static const char *const BENCH_COLUMNS[] = {"cpu_info",
                                            "gpu_info",
                                            "backends",
                                            "n_gpu_layers",
                                            "model_filename",
                                            "model_type",
                                            "n_batch",
                                            "n_ubatch",
                                            "embeddings",
                                            "cpu_mask",
                                            "cpu_strict",
                                            "poll",
                                            "n_threads",
                                            "type_k",
                                            "type_v",
                                            "load_mode",
                                            "no_kv_offload",
                                            "split_mode",
                                            "main_gpu",
                                            "tensor_split",
                                            "flash_attn",
                                            "n_cpu_moe",
                                            "tensor_buft_overrides",
                                            "devices",
                                            "no_op_offload",
                                            "no_host",
                                            "lazy_mode",
                                            "defrag_thold",
                                            "fit_target",
                                            "fit_min_ctx",
                                            NULL};
static const char *const HARDWARE[] = {"cpu_info", "gpu_info", "n_gpu_layers", "main_gpu", NULL};

/* Model stands for these. */
static const char *const HIDDEN[] = {"model_filename", "model_size", "model_n_params", NULL};

static const char *const OPS_LABELS[] = {"backend", "op", "params", NULL};

enum { ALL_LAYERS = 99 };

static const bfw_value *value_in(const bfw_host *host, const layout_row *row, const char *name)
{
    const bfw_value *setting = host->get(row->settings, name);
    return setting ? setting : host->get(row->labels, name);
}

const bfw_value *layout_value(const layout *table, size_t row, const char *name)
{
    return row < table->row_count ? value_in(table->host, &table->rows[row], name) : NULL;
}

static int compare_numbers(double a, double b)
{
    return (a > b) - (a < b);
}

/* As SQLite sorts: nothing, then numbers, then text by its bytes. */
static int compare_values(const bfw_host *host, const bfw_value *a, const bfw_value *b)
{
    if (!a || !b)
        return (a != NULL) - (b != NULL);
    bool a_is_text = host->type(a) >= BFW_STRING, b_is_text = host->type(b) >= BFW_STRING;
    if (a_is_text != b_is_text)
        return a_is_text - b_is_text;
    if (!a_is_text)
        return compare_numbers(host->number(a), host->number(b));
    return strcmp(host->text(a) ? host->text(a) : host->to_json(a, 0),
                  host->text(b) ? host->text(b) : host->to_json(b, 0));
}

static int compare_tests(const test_label *a, const test_label *b)
{
    if (a->generated != b->generated)
        return a->generated < b->generated ? -1 : 1;
    if (a->prompt != b->prompt)
        return a->prompt < b->prompt ? -1 : 1;
    return (a->depth > b->depth) - (a->depth < b->depth);
}

static int compare_in_column(const bfw_host *host, const layout_row *a, const layout_row *b,
                             const char *name)
{
    if (strcmp(name, "test") == 0)
        return compare_tests(&a->test, &b->test);
    int order = compare_values(host, value_in(host, a, name), value_in(host, b, name));
    /* "none" before "mmap", as use_mmap had No before Yes. */
    return strcmp(name, "load_mode") == 0 ? -order : order;
}

static int compare_in_columns(const layout *table, const layout_row *a, const layout_row *b)
{
    int order = 0;
    for (size_t i = 0; i < table->column_count && order == 0; i++)
        order = compare_in_column(table->host, a, b, table->columns[i]);
    return order;
}

static int compare_rows(const void *left, const void *right, void *table)
{
    const layout_row *a = left, *b = right;
    int order = compare_in_columns(table, a, b);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

static void sort_rows(layout *table)
{
    qsort_r(table->rows, table->row_count, sizeof *table->rows, compare_rows, table);
}

bool layout_alike(const layout *table, size_t first, size_t second)
{
    return compare_in_columns(table, &table->rows[first], &table->rows[second]) == 0;
}

static void insert_column(layout *table, size_t place, const char *name)
{
    if (text_among(name, table->columns))
        return;
    memmove(&table->columns[place + 1], &table->columns[place],
            (table->column_count++ - place) * sizeof *table->columns);
    table->columns[place] = name;
}

static void add_column(layout *table, const char *name)
{
    insert_column(table, table->column_count, name);
}

/* Whether two neighbours differ in `name`; with `only_alike`, two that the table shows alike. */
static bool differs(const layout *table, const char *name, bool only_alike)
{
    const bfw_value *before = layout_value(table, 0, name);
    for (size_t i = 1; i < table->row_count; i++) {
        const bfw_value *own = layout_value(table, i, name);
        if (compare_values(table->host, before, own) != 0 &&
            (!only_alike || layout_alike(table, i - 1, i)))
            return true;
        before = own;
    }
    return false;
}

static void choose_bench_columns(layout *table)
{
    const bfw_host *host = table->host;
    const bfw_value *layers = layout_value(table, 0, "n_gpu_layers");
    if (layers && host->integer(layers) != ALL_LAYERS && !differs(table, "n_gpu_layers", false) &&
        layout_value(table, 0, "cpu_info"))
        add_column(table, "cpu_info");
    size_t model_place = 0, file_place = SIZE_MAX;
    for (const char *const *name = BENCH_COLUMNS; *name; name++) {
        if (strcmp(*name, "model_type") == 0 || !differs(table, *name, false))
            continue;
        if (text_among(*name, HIDDEN))
            file_place = table->column_count;
        else
            add_column(table, *name);
    }
    for (const char *const *name = HARDWARE; *name; name++)
        model_place += text_among(*name, table->columns);
    /* The script places Model while it still counts the file, which it then hides. */
    model_place -= file_place < model_place;
    bool typed = layout_value(table, 0, "model_type") || differs(table, "model_type", false);
    if (typed || layout_value(table, 0, "model_filename"))
        insert_column(table, model_place, typed ? "model_type" : "model_filename");
}

/* Adds, before the labels, any other setting without which rows would be averaged together. */
static void add_telling_columns(layout *table, const bfw_value *settings, size_t label_count)
{
    sort_rows(table);
    for (const char *name = NULL; (name = table->host->next_key(settings, name));) {
        if (text_among(name, HIDDEN) || !differs(table, name, true))
            continue;
        insert_column(table, table->column_count - label_count, name);
        sort_rows(table);
    }
}

static const char *add_shown_columns(layout *table, const bfw_value *show, const bfw_value *legal)
{
    const bfw_host *host = table->host;
    for (const char *const *name = host->words(show); *name; name++) {
        const char *column = strcmp(*name, "use_mmap") == 0 ? "load_mode" : *name;
        if (host->get(legal, column)) {
            add_column(table, column);
            continue;
        }
        const char *names = NULL;
        for (const char *key = NULL; (key = host->next_key(legal, key));)
            names = names ? host->format("%s, %s", names, key) : key;
        return host->format("unknown column \"%s\" for --show; legal values: %s", *name,
                            names ? names : "none");
    }
    return NULL;
}

/* Fills table->rows, and adds the names of their settings to `settings`. */
static void read_rows(layout *table, const bfw_value *pairs, bfw_value *settings)
{
    const bfw_host *host = table->host;
    const bfw_value *yes = host->new_bool(1);
    table->row_count = host->count(pairs);
    table->rows = host->alloc((table->row_count + 1) * sizeof *table->rows);
    for (size_t i = 0; i < table->row_count; i++) {
        layout_row *row = &table->rows[i];
        *row = (layout_row){.index = i, .pair = host->at(pairs, i)};
        row->settings = host->get(row->pair, "settings");
        row->labels = host->get(row->pair, "labels");
        test_label_parse(host, host->text(value_in(host, row, "test")), &row->test);
        EACH_MEMBER (name, row->settings)
            if (!host->get(settings, name))
                host->put(settings, name, yes);
    }
}

const char *layout_make(layout *table, const bfw_host *host, const bfw_value *request)
{
    const char *tool = text_at(host, request, "tool");
    const bfw_value *show = host->get(request, "show");
    bool bench = !tool || strcmp(tool, LLAMA_OPS_TOOL) != 0;
    bfw_value *settings = host->new_map(), *label_names = host->new_list();
    if (!bench)
        words_extend(host, label_names, OPS_LABELS);
    for (const char *const *name = bench ? BENCH_COLUMNS : OPS_LABELS; *name; name++)
        host->put(settings, *name, host->new_bool(1));

    *table = (layout){.host = host};
    read_rows(table, host->get(request, "rows"), settings);
    for (size_t i = 0; i < table->row_count; i++)
        EACH_MEMBER (name, table->rows[i].labels)
            words_add_once(host, label_names, name);
    const char *const *labels = host->words(label_names);
    table->columns = host->alloc((host->count(settings) + host->count(label_names) + 1) *
                                 sizeof *table->columns);
    const char *fault = add_shown_columns(table, show, settings);
    if (!show && bench)
        choose_bench_columns(table);
    size_t before_labels = table->column_count;
    for (; *labels; labels++)
        add_column(table, *labels);
    if (!show)
        add_telling_columns(table, settings, table->column_count - before_labels);
    sort_rows(table);
    return fault;
}
