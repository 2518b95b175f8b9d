#include "table.h"

#include "kit/kit.h"
#include "llama-rows/record.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { BENCH_REPETITIONS = 5 };

const heading *table_column(const table *found, const char *name)
{
    EACH_COLUMN (column, found)
        if (text_is(column->name, name))
            return column;
    return NULL;
}

/* Fills `cells` with a text for each column. Returns NULL, or what is wrong. */
static const char *split_row(const bfw_host *host, const table *found, const table_row *row,
                             const char **cells)
{
    const bfw_value *list = cells_split(host, &found->style, row->text);
    const char *const *cell = host->words(list);
    size_t count = host->count(list), needed = found->width;
    /* Trailing tabs are gone by now, and with them the empty cells at the end. */
    while (found->style.separator == '\t' && needed > count &&
           found->headings[needed - 1].role != HEADING_SPEED)
        needed--;
    /* llama-bench does not escape the bars in the patterns of -ot: surplus cells belong there. */
    const heading *patterns = table_column(found, "tensor_buft_overrides");
    if (count < needed || (count > needed && !patterns))
        return host->format("%zu cells under %zu headings", count, found->width);
    EACH_COLUMN (column, found) {
        const char *text = *cell ? *cell++ : "";
        for (; count > needed && column == patterns; count--)
            text = host->format("%.4000s|%s", text, *cell++);
        *cells++ = text;
    }
    return NULL;
}

const char *table_only_value(const bfw_host *host, const table *found, const heading *column)
{
    const char *only = NULL, *cells[MOST_COLUMNS];
    size_t index = (size_t)(column - found->headings);
    for (const table_row *row = found->rows; row; row = row->next) {
        if (split_row(host, found, row, cells))
            continue;
        if (only && !text_is(only, cells[index]))
            return NULL;
        only = cells[index];
    }
    return only;
}

/* Whether two rows differ in this column and in no setting, as with a limit on power. */
static bool tells_rows_apart(const bfw_host *host, const table *found, const heading *candidate)
{
    bfw_value *seen = host->new_map();
    const char *cells[MOST_COLUMNS];
    bool tells = false;
    for (const table_row *row = found->rows; row && !tells; row = row->next) {
        size_t mark = host->mark();
        if (!split_row(host, found, row, cells)) {
            const char *key = "", *own = cells[candidate - found->headings];
            EACH_COLUMN (column, found)
                if (!heading_is_figure(column))
                    key = host->format("%s\t%s", key, cells[column - found->headings]);
            tells = host->get(seen, key) && !text_is(text_at(host, seen, key), own);
            host->put(seen, key, host->new_text(own));
        }
        host->release(mark);
    }
    return tells;
}

static void see_cells(const bfw_host *host, table *found)
{
    const char *cells[MOST_COLUMNS];
    for (const table_row *row = found->rows; row; row = row->next) {
        size_t mark = host->mark();
        if (!split_row(host, found, row, cells))
            EACH_COLUMN (column, found)
                heading_see_cell(host, column, cells[column - found->headings]);
        host->release(mark);
    }
}

static const heading *last_speed(const table *found)
{
    const heading *last = NULL;
    EACH_COLUMN (column, found)
        if (column->role == HEADING_SPEED)
            last = column;
    return last;
}

static bool same_result(const heading *a, const heading *b)
{
    return text_is(a->side, b->side) && text_is(a->test, b->test);
}

/* Under "| test | master | PR |" the speeds have no unit. Equal titles are sides too. */
static void find_sides(const bfw_host *host, table *found)
{
    bool unitless = !last_speed(found);
    EACH_COLUMN (column, found) {
        if (unitless && column->role == HEADING_LIKELY_FIGURE &&
            !host->match("[(\\[]", column->title) &&
            (column->has_deviations || host->match("(?i)" SIDE_WORD, column->title)))
            heading_make_side(column);
        size_t twins = 0;
        for (const heading *other = found->headings; other < column; other++)
            twins += text_is(other->title, column->title);
        if (twins && column->side)
            column->side =
                host->format("%s %zu", *column->side ? column->side : "unnamed", twins + 1);
    }
    const heading *last = last_speed(found);
    EACH_COLUMN (column, found)
        found->sided |= column->role == HEADING_SPEED && !text_is(column->side, last->side);
}

bool table_survey(const bfw_host *host, table *found, const bfw_value *tool)
{
    if (!found->style.prefix)
        found->style = cells_ruling(host, found->header, "");
    found->tool = LLAMA_BENCH_TOOL;
    EACH_ITEM (title, cells_split(host, &found->style, found->header))
        if (found->width < MOST_COLUMNS)
            found->headings[found->width++] =
                heading_read(host, host->text(title), host->get(tool, "titles"));
    see_cells(host, found);
    find_sides(host, found);
    EACH_COLUMN (column, found) {
        if (column->tool)
            found->tool = column->tool;
        if (column->role == HEADING_LIKELY_FIGURE && !column->has_deviations &&
            tells_rows_apart(host, found, column))
            column->role = HEADING_SETTING;
    }
    return last_speed(found) != NULL;
}

/* Without a border, only the last cell's form shows that its end is missing. */
static bool is_cut_off(const bfw_host *host, const table *found, const table_row *row,
                       const char *last_cell)
{
    const heading *last = &found->headings[found->width - 1];
    bfw_figure figure;
    if (found->style.bordered)
        return row->text[strlen(row->text) - 1] != '|';
    if (last->role != HEADING_SPEED || !cells_read_figure(host, last_cell, &figure))
        return false;
    if (last->has_deviations)
        return isnan(figure.stddev);
    return !row->next && figure.step >= 1 && host->match("[.,][0-9]+$", found->rows->text);
}

static const char *lower_case(const bfw_host *host, const char *text)
{
    char *lower = host->alloc(strlen(text) + 1);
    for (size_t i = 0; text[i]; i++)
        lower[i] = (char)tolower((unsigned char)text[i]);
    return lower;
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
    else if (*name)
        host->put(row, name, host->new_text(text_is(name, "test") ? lower_case(host, cell) : cell));
}

/* "VRAM" over "12.5 GiB" is vram_gib, so that a row in MiB cannot pass for one in GiB. */
static const char *metric_name(const bfw_host *host, const heading *column, const char *unit)
{
    const char *title = lower_case(host, host->format("%s %s", column->title, unit));
    const char *name = words_join(host, words_split(host, title, " ()[]/.,:%"), "_");
    return *name ? name : "percent";
}

/* A figure that is not known to belong to a result goes with the last, as a speedup does. */
static bool belongs_to(const table *found, const heading *figure, const heading *speed)
{
    EACH_COLUMN (column, found)
        if (column->role == HEADING_SPEED && same_result(column, figure))
            return same_result(speed, figure);
    return same_result(speed, last_speed(found));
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
static bool visit_result(const visit *walk, size_t line, const heading *speed,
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
            walk->call(walk->user, found, line, NULL, fault);
            return true;
        }
        if (fault)
            result.unread = fault;
        has_speed |= column->role == HEADING_SPEED;
    }
    if (*speed->test)
        host->put(result.row, "test", host->new_text(lower_case(host, speed->test)));
    if (found->sided)
        host->put(result.row, "side", host->new_text(*speed->side ? speed->side : "unnamed"));
    if (text_is(found->tool, BENCHY_TOOL))
        benchy_carry_prompt(host, result.row, found->shared);
    if (has_speed)
        walk->call(walk->user, found, line, &result, NULL);
    return has_speed;
}

void table_each_result(source *from, table *found, table_visitor *call, void *user)
{
    const bfw_host *host = from->host;
    const char *cells[MOST_COLUMNS];
    for (const table_row *row = found->rows; row && source_continues(from); row = row->next) {
        size_t mark = host->mark();
        const char *fault = split_row(host, found, row, cells);
        if (!fault && is_cut_off(host, found, row, cells[found->width - 1]))
            fault = "the row is cut off";
        bool any = false;
        EACH_COLUMN (column, found)
            if (!fault && opens_result(found, column))
                any |= visit_result(&(visit){from, found, call, user}, row->line, column, cells);
        /* A row of empty cells only makes room. */
        if (!fault && !any && strpbrk(cells_after_shared(row->text, found->header), "0123456789"))
            fault = "it has no speed";
        if (fault)
            call(user, found, row->line, NULL, fault);
        host->release(mark);
    }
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

static void record_result(void *user, table *found, size_t line, reading *result, const char *fault)
{
    source *from = user;
    const bfw_host *host = from->host;
    if (result && result->unread)
        source_bad_cell(from, line, result->unread);
    if (result)
        fault = text_is(found->tool, BATCHED_TOOL)  ? batched_record(host, result)
                : text_is(found->tool, BENCHY_TOOL) ? benchy_record(host, result)
                                                    : record_bench(from, found, line, result);
    source_count_row(from, line, fault);
}

void table_record(source *from, table *found)
{
    table_each_result(from, found, record_result, from);
}
