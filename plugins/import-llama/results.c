/* The results in the rows of a surveyed table. */
#include "kit/kit.h"
#include "llama-rows/record.h"
#include "table.h"

#include <math.h>
#include <string.h>

enum { BENCH_REPETITIONS = 5 };

static bool same_result(const heading *a, const heading *b)
{
    return text_is(a->side, b->side) && text_is(a->test, b->test);
}

/* Without a closing bar, only the last cell's form shows whether its end is missing. */
static bool is_cut_off(const bfw_host *host, const table *found, const table_row *row,
                       const char *last_cell)
{
    const heading *last = &found->headings[found->width - 1];
    bfw_figure figure;
    if (row->text[strlen(row->text) - 1] == '|')
        return false;
    if (found->style.bordered && !host->match("[.,][0-9]{2}$", last_cell))
        return true;
    if (last->role != HEADING_SPEED || !cells_read_figure(host, last_cell, &figure))
        return false;
    if (last->has_deviations)
        return isnan(figure.stddev);
    return !row->next && figure.step >= 1 && host->match("[.,][0-9]+$", found->rows->text);
}

static const bfw_value *plain_test(const bfw_host *host, const char *written)
{
    return host->new_text(text_swap(host, text_lower(host, written), '-', ' '));
}

static void put_setting(const bfw_host *host, bfw_value *row, const heading *column,
                        const char *cell)
{
    const char *name = column->name;
    if (text_is(name, "model_size") || text_is(name, "model_n_params"))
        host->put(row, name,
                  cells_read_amount(
                      host, strstr(column->title, "GiB") ? host->format("%s GiB", cell) : cell));
    else if (text_is(name, "flash_attn") && strcasecmp(cell, "auto") == 0)
        host->put(row, name, host->new_integer(-1));
    else if (text_is(name, "test"))
        host->put(row, name, plain_test(host, cell));
    else if (*name && !text_is(cell, "-"))
        host->put(row, name, host->new_text(cell));
}

/* "VRAM" over "12.5 GiB" is vram_gib, so that a row in MiB cannot pass for one in GiB. */
static const char *metric_name(const bfw_host *host, const heading *column, const char *unit)
{
    const char *title = text_lower(host, host->format("%s %s", column->title, unit));
    const char *name = words_join(host, words_split(host, title, " ()[]/.,:%"), "_");
    return *name ? name : "percent";
}

/* A figure that is not known to belong to a result goes with the last, as a speedup does. */
static bool belongs_to(const table *found, const heading *figure, const heading *speed)
{
    EACH_COLUMN (column, found)
        if (column->role == HEADING_SPEED && same_result(column, figure))
            return same_result(speed, figure);
    return same_result(speed, table_last_speed(found));
}

static const char *add_figure(const bfw_host *host, reading *result, const heading *column,
                              const char *cell)
{
    bfw_figure figure = {0};
    const char *unit = cells_read_figure(host, cell, &figure);
    bool speed = column->role == HEADING_SPEED;
    if (!unit || (speed && *unit && *unit != 't'))
        return host->format("%s is \"%.40s\", not a finite number%s", column->title, cell,
                            speed ? " and its deviation" : "");
    figure.metric = column->side ? column->name : metric_name(host, column, unit);
    reading_add(result, figure);
    return NULL;
}

/* Whether a result begins at this column: S_PP and S_TG of one side are one result. */
static bool opens_result(const table *found, const heading *speed)
{
    for (const heading *column = found->headings; column < speed; column++)
        if (column->role == HEADING_SPEED && same_result(column, speed))
            return false;
    return speed->role == HEADING_SPEED;
}

typedef struct visit {
    source *from;
    table *found;
    table_visitor *call;
    void *user;
} visit;

/* Returns whether the row has anything to say in the columns of that speed. */
static bool visit_result(const visit *walk, const table_row *row, const heading *speed,
                         const char *const *cells)
{
    const bfw_host *host = walk->from->host;
    table *found = walk->found;
    reading result = {map_copy(host, found->shared)};
    bool has_speed = false;
    EACH_COLUMN (column, found) {
        const char *cell = cells[column - found->headings];
        if (!heading_is_figure(column))
            put_setting(host, result.row, column, cell);
        if (!heading_is_figure(column) || !belongs_to(found, column, speed) ||
            cells_is_blank(host, cell))
            continue;
        const char *fault = add_figure(host, &result, column, cell);
        if (fault && column->role == HEADING_SPEED) {
            walk->call(walk->user, found, row->line, NULL, fault);
            return true;
        }
        if (fault)
            result.unread = fault;
        has_speed |= column->role == HEADING_SPEED;
    }
    if (*speed->test)
        host->put(result.row, speed->test_is_phase ? "phase" : "test",
                  plain_test(host, speed->test));
    if (found->sided)
        host->put(result.row, "side", host->new_text(*speed->side ? speed->side : "unnamed"));
    else if (row->side)
        host->put(result.row, "side", host->new_text(row->side));
    if (text_is(found->tool, BENCHY_TOOL))
        benchy_carry_prompt(host, result.row, found->shared);
    if (has_speed)
        walk->call(walk->user, found, row->line, &result, NULL);
    return has_speed;
}

static void visit_row(const visit *walk, const table_row *row)
{
    const bfw_host *host = walk->from->host;
    table *found = walk->found;
    const char *cells[MOST_COLUMNS];
    size_t mark = host->mark();
    const char *fault = table_split_row(host, found, row, cells);
    if (!fault && is_cut_off(host, found, row, cells[found->width - 1]))
        fault = "the row is cut off";
    bool any = false;
    for (side_rank rank = 0; rank < SIDE_RANKS && !fault; rank++)
        EACH_COLUMN (column, found)
            if (column->rank == rank && opens_result(found, column))
                any |= visit_result(walk, row, column, cells);
    /* A row with only a first cell is a subheading, or a backend's message. */
    if (!fault && !any && !row->leader && found->width > 1 && !cells_is_blank(host, cells[1]))
        fault = "it has no speed";
    if (fault)
        walk->call(walk->user, found, row->line, NULL, fault);
    host->release(mark);
}

/* Changed sides come last, since the first is the baseline of a comparison. */
void table_each_result(source *from, table *found, table_visitor *call, void *user)
{
    const bfw_host *host = from->host;
    if (text_is(found->tool, BENCHY_TOOL))
        host->put(found->shared, "prompt", NULL);
    for (side_rank rank = 0; rank < SIDE_RANKS; rank++)
        for (const table_row *row = found->rows; row && source_continues(from); row = row->next)
            if (heading_rank_side(host, row->side) == rank)
                visit_row(&(visit){from, found, call, user}, row);
}

static const bfw_value *as_printed(const bfw_host *host, double number, double step)
{
    return host->new_text(host->format("%.*f", (int)lround(-log10(step)), number));
}

static const char *record_bench(source *from, const table *found, size_t line, reading *result)
{
    const bfw_host *host = from->host;
    const char *name = member_text(host, result->row, "test");
    test_label test;
    if (!test_label_parse(host, name, &test))
        return host->format("\"%.40s\" is no test such as pp512 or tg128", name);
    bfw_value *row = host->new_map();
    EACH_MEMBER (key, result->row)
        if (!text_is(key, "test"))
            host->put(row, key, host->get(result->row, key));
    host->put(row, "n_prompt", host->new_integer(test.prompt));
    host->put(row, "n_gen", host->new_integer(test.generated));
    host->put(row, "n_depth", host->new_integer(test.depth));
    reading others = {0};
    for (const bfw_figure *figure = result->figures; figure->metric; figure++) {
        if (!text_is(figure->metric, "avg_ts")) {
            reading_add(&others, *figure);
            continue;
        }
        host->put(row, "avg_ts", as_printed(host, figure->value, figure->step));
        host->put(row, "stddev_ts", host->new_number(figure->stddev));
    }
    reading_assume_repetitions(&others, BENCH_REPETITIONS);
    return llama_bench_record(host, row,
                              &(bfw_record){.figures = others.figures, .settings = found->settings},
                              source_place(from, line));
}

/* Somebody's own table, which does not say what its speeds are speeds of. */
static const char *record_nameless(const bfw_host *host, reading *result)
{
    bfw_figure *speed = reading_find(result, "avg_ts");
    if (speed->value <= 0)
        return "its speed is not above 0";
    speed->metric = "tok_s";
    reading_assume_repetitions(result, BENCH_REPETITIONS);
    return reading_record(host, result, NAMELESS_TOOL, NULL, (const char *[]){NULL});
}

static const char *record_any(source *from, const table *found, size_t line, reading *result)
{
    const bfw_host *host = from->host;
    if (text_is(found->tool, BATCHED_TOOL))
        return batched_record(host, result);
    if (text_is(found->tool, BENCHY_TOOL))
        return benchy_record(host, result);
    return host->get(result->row, "test") ? record_bench(from, found, line, result)
                                          : record_nameless(host, result);
}

static void record_result(void *user, table *found, size_t line, reading *result, const char *fault)
{
    source *from = user;
    if (result && result->unread)
        source_bad_cell(from, line, result->unread);
    source_count_row(from, line, result ? record_any(from, found, line, result) : fault);
}

void table_record(source *from, table *found)
{
    table_each_result(from, found, record_result, from);
}
