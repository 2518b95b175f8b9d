/* The headings and cells of a comparison, worded as llama.cpp's compare-llama-bench.py has them. */
#include "import.h"
#include "kit/kit.h"
#include "layout.h"
#include "llama-rows/columns.h"
#include "llama-rows/tools.h"

#include <string.h>

static const char *const GPU_BRANDS[] = {"NVIDIA GeForce ", "Tesla ", "AMD Radeon ", NULL};
static const char *const MODEL_SUFFIXES[][2] = {
    {" - Small", "_S"}, {" - Medium", "_M"}, {" - Large", "_L"}, {NULL, NULL}};

typedef struct arrangement {
    const bfw_host *host;
    layout table;
    const bfw_value *titles;
    bool classic;
    bool plain_mmap;  /* load_mode says no more than use_mmap did */
    bool mixed_units; /* some operations count FLOPs and some bytes */
} arrangement;

static const char *replace(const bfw_host *host, const char *text, const char *old, const char *new)
{
    const char *done = "";
    for (const char *found; (found = strstr(text, old)); text = found + strlen(old))
        done = host->format("%s%.*s%s", done, (int)(found - text), text, new);
    return host->format("%s%s", done, text);
}

/* "2x NAME" for a list of equal names. */
static const char *count_names(const bfw_host *host, const char *list, const char *separator)
{
    const char *end = strstr(list, separator);
    if (!end)
        return list;
    size_t length = (size_t)(end - list), period = length + strlen(separator);
    size_t total = strlen(list) + strlen(separator);
    if (total % period != 0 ||
        strncmp(list, list + period, total - period - strlen(separator)) != 0)
        return list;
    return host->format("%zux %.*s", total / period, (int)length, list);
}

static const char *gpu_cell(const arrangement *plan, const char *text)
{
    for (const char *const *brand = GPU_BRANDS; *brand; brand++)
        text = replace(plan->host, text, *brand, "");
    text = count_names(plan->host, text, "/");
    /* The script predates this separator. */
    return plan->classic ? text : count_names(plan->host, text, ", ");
}

static const char *cell(const arrangement *plan, size_t row, const char *name)
{
    const bfw_host *host = plan->host;
    const bfw_value *value = layout_value(&plan->table, row, name);
    const char *text = host->text(value);
    if (!text)
        return value ? host->to_json(value, 0) : "";
    if (text_is(text, "unknown")) /* a switch that a pasted table omits need not be off */
        return text;
    if (text_is(name, "flash_attn") && host->integer(value) < 0)
        return "Auto";
    if (column_find(name)->type == COLUMN_BOOL || text_is(name, "flash_attn") ||
        text_is(name, "no_op_offload"))
        return host->integer(value) ? "Yes" : "No";
    if (text_is(name, "load_mode") && plan->plain_mmap)
        return text_is(text, "mmap") ? "Yes" : "No";
    if (text_is(name, "gpu_info"))
        return gpu_cell(plan, text);
    if (text_is(name, "model_size"))
        return host->format("%.2f", host->number(value) / 0x1p30);
    for (size_t i = 0; text_is(name, "model_type") && MODEL_SUFFIXES[i][0]; i++)
        text = replace(host, text, MODEL_SUFFIXES[i][0], MODEL_SUFFIXES[i][1]);
    return text;
}

static const char *title(const arrangement *plan, const char *name)
{
    if (text_is(name, "load_mode") && plan->plain_mmap)
        return "Use mmap";
    if (text_is(name, "model_size"))
        return "Model size [GiB]";
    const char *text = plan->host->text(plan->host->get(plan->titles, name));
    return text ? text : name;
}

static bool all_cells_match(const arrangement *plan, const char *name, const char *pattern)
{
    for (size_t row = 0; row < plan->table.row_count; row++)
        if (!plan->host->match(pattern, cell(plan, row, name)))
            return false;
    return true;
}

static void add_heading(const bfw_host *host, bfw_value *columns, const char *text, bool numeric)
{
    bfw_value *heading = host->new_map();
    host->put(heading, "title", host->new_text(text));
    host->put(heading, "align", host->new_text(numeric ? "right" : "left"));
    host->push(columns, heading);
}

static const char *metric_of(const arrangement *plan, size_t row)
{
    const char *metric = plan->host->text(plan->host->get(plan->table.rows[row].pair, "metric"));
    return metric ? metric : "tok_s";
}

static const char *unit_of(const arrangement *plan, size_t row)
{
    return text_is(metric_of(plan, row), "flops") ? "GFLOPS" : title(plan, metric_of(plan, row));
}

static const bfw_value *headings(const arrangement *plan, const bfw_value *request)
{
    const bfw_host *host = plan->host;
    bfw_value *columns = host->new_list();
    for (const char *const *name = plan->table.columns; *name; name++)
        add_heading(host, columns, title(plan, *name),
                    all_cells_match(plan, *name, "^-?[0-9]+(\\.[0-9]+)?$"));
    if (!plan->classic)
        return columns;
    if (plan->mixed_units)
        add_heading(host, columns, "Unit", false);
    const char *unit = plan->mixed_units ? "" : host->format("%s ", unit_of(plan, 0));
    for (const char *const *side = (const char *[]){"baseline", "variant", NULL}; *side; side++)
        add_heading(host, columns,
                    host->format("%s%s", unit, host->text(host->get(request, *side))), true);
    add_heading(host, columns, "Speedup", true);
    return columns;
}

/* Adds the figures of the rows from `first` on that look alike, and returns the next row. The
 * script averages over a join, in which a pair counts once for each of its rows' combinations. */
static size_t add_figures(const arrangement *plan, size_t first, bfw_value *cells)
{
    const bfw_host *host = plan->host;
    double baseline = 0, variant = 0, total = 0;
    size_t row = first;
    for (; row < plan->table.row_count && layout_alike(&plan->table, first, row); row++) {
        const bfw_value *before = host->get(plan->table.rows[row].pair, "baseline");
        const bfw_value *after = host->get(plan->table.rows[row].pair, "variant");
        double weight = host->number(host->get(before, "n")) * host->number(host->get(after, "n"));
        baseline += weight * host->number(host->get(before, "mean"));
        variant += weight * host->number(host->get(after, "mean"));
        total += weight;
    }
    if (text_is(metric_of(plan, first), "flops"))
        total *= 1e9;
    if (plan->mixed_units)
        host->push(cells, host->new_text(unit_of(plan, first)));
    host->push(cells, host->new_text(host->format("%.2f", baseline / total)));
    host->push(cells, host->new_text(host->format("%.2f", variant / total)));
    host->push(cells, host->new_text(host->format("%.2f", variant / baseline)));
    return row;
}

int32_t llama_import_arrange(const bfw_host *host, const bfw_value *request)
{
    const bfw_value *tools = host->parse_json(llama_rows_tools);
    const bfw_value *tool = host->get(tools, text_at(host, request, "tool"));
    arrangement plan = {.host = host,
                        .titles = host->get(tool, "titles"),
                        .classic = host->integer(host->get(request, "classic")) != 0};
    const char *fault = layout_make(&plan.table, host, request);
    if (fault)
        return host->stop(host, BFW_FAILED, fault);
    plan.plain_mmap = all_cells_match(&plan, "load_mode", "^(mmap|none)$");
    for (size_t row = 1; row < plan.table.row_count; row++)
        plan.mixed_units |= !text_is(metric_of(&plan, row), metric_of(&plan, 0));

    bfw_value *reply = host->new_map(), *rows = host->new_list(), *order = host->new_list();
    for (size_t row = 0; row < plan.table.row_count;) {
        bfw_value *cells = host->new_list();
        for (const char *const *name = plan.table.columns; *name; name++)
            host->push(cells, host->new_text(cell(&plan, row, *name)));
        host->push(order, host->new_integer((int64_t)plan.table.rows[row].index));
        row = plan.classic ? add_figures(&plan, row, cells) : row + 1;
        host->push(rows, cells);
    }
    host->put(reply, "columns", headings(&plan, request));
    host->put(reply, "rows", rows);
    if (!plan.classic)
        host->put(reply, "order", order);
    host->reply(host, reply);
    return BFW_OK;
}
