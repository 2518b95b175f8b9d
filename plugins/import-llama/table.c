#include "table.h"

#include "kit/kit.h"
#include "llama-rows/record.h"

/* After a number a unit describes the side, as in "4060 8 GB". */
static const char OTHER_UNIT[] =
    "(?i)[(\\[]|/(s|t|tok|token)\\b|(?<![^\\W_])(ms|us|(?-i:s|ns)(?<!'s)|[nmu]?secs?|"
    "(milli|micro|nano)?seconds|time|latency|ttft|tpot|itl|ppl|perplexity|kld|"
    "(?<![0-9] )([kmg]i?b|bytes|watts|joules|(?-i:W(?!/)|J)))(?![^\\W_])|[µμ]s|"
    "^(" SIDE_WORD "|\\W)*(size|v?ram|mem(ory)?|rss|power|energy)(\\W|" SIDE_WORD ")*$";

const heading *table_column(const table *found, const char *name)
{
    EACH_COLUMN (column, found)
        if (text_is(column->name, name))
            return column;
    return NULL;
}

const char *table_split_row(const bfw_host *host, const table *found, const table_row *row,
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
    const char *above[MOST_COLUMNS] = {0};
    bool repeats = row->leader && !table_split_row(host, found, row->leader, above);
    EACH_COLUMN (column, found) {
        const char *text = *cell ? *cell++ : "";
        for (; count > needed && column == patterns; count--)
            text = host->format("%.4000s|%s", text, *cell++);
        repeats = repeats && !*text && !heading_is_figure(column);
        *cells++ = repeats ? above[column - found->headings] : text;
    }
    return NULL;
}

const char *table_only_value(const bfw_host *host, const table *found, const heading *head)
{
    const char *only = NULL, *cells[MOST_COLUMNS];
    size_t index = (size_t)(head - found->headings);
    for (const table_row *row = found->rows; row; row = row->next) {
        if (table_split_row(host, found, row, cells))
            continue;
        if (only && !text_is(only, cells[index]))
            return NULL;
        only = cells[index];
    }
    return only;
}

/* Whether a setting has no name, or one that a later column, a side or the test takes. */
static bool lacks_own_name(const table *found, const heading *setting)
{
    bool lacks = !*setting->name || (found->sided && text_is(setting->name, "side")) ||
                 text_among(setting->name, (const char *[]){"n_prompt", "n_gen", "n_depth", NULL});
    EACH_COLUMN (other, found)
        if (other->role == HEADING_SPEED && *other->test)
            lacks |= text_is(setting->name, other->test_is_phase ? "phase" : "test");
        else if (other > setting && !heading_is_figure(other))
            lacks |= text_is(setting->name, other->name);
    return lacks;
}

/* Whether two rows differ in this column and in no setting, as with a limit on power. */
static bool tells_rows_apart(const bfw_host *host, const table *found, const heading *candidate)
{
    bfw_value *seen = host->new_map();
    const char *cells[MOST_COLUMNS] = {0};
    bool tells = false, is_setting[MOST_COLUMNS] = {0};
    EACH_COLUMN (column, found)
        is_setting[column - found->headings] =
            !heading_is_figure(column) && !lacks_own_name(found, column);
    for (const table_row *row = found->rows; row && !tells; row = row->next) {
        size_t mark = host->mark();
        if (!table_split_row(host, found, row, cells)) {
            const char *key = "", *own = cells[candidate - found->headings];
            EACH_COLUMN (column, found)
                if (is_setting[column - found->headings])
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
    const char *cells[MOST_COLUMNS] = {0};
    const table_row *above = NULL;
    for (table_row *row = found->rows; row && found->width; row = row->next) {
        size_t mark = host->mark();
        if (!table_split_row(host, found, row, cells)) {
            EACH_COLUMN (column, found)
                heading_see_cell(host, column, cells[column - found->headings]);
            while (row->left_out < found->width && text_is(cells[row->left_out], ""))
                row->left_out++;
            /* The nearest that has more, so that no chain is longer than the table is wide. */
            while (above && above->left_out >= row->left_out)
                above = above->leader;
            row->leader = above;
            above = row;
        }
        host->release(mark);
    }
}

const heading *table_last_speed(const table *found)
{
    const heading *last = NULL;
    EACH_COLUMN (column, found)
        if (column->role == HEADING_SPEED && (!last || column->rank >= last->rank))
            last = column;
    return last;
}

/* Under "| test | master | PR |" the speeds have no unit. Equal titles are sides too. */
static void find_sides(const bfw_host *host, table *found)
{
    bool unitless = !table_last_speed(found);
    EACH_COLUMN (column, found) {
        if (unitless && column->role == HEADING_LIKELY_FIGURE &&
            !host->match(OTHER_UNIT, column->title) &&
            (column->has_deviations || host->match("(?i)" SIDE_WORD, column->title)))
            heading_make_side(column);
        size_t twins = 0;
        for (const heading *other = found->headings; other < column; other++)
            twins += text_is(other->title, column->title);
        if (twins && column->side)
            column->side =
                host->format("%s %zu", *column->side ? column->side : "unnamed", twins + 1);
        column->rank = heading_rank_side(host, column->side);
    }
    const heading *last = table_last_speed(found);
    EACH_COLUMN (column, found)
        found->sided |= column->role == HEADING_SPEED && !text_is(column->side, last->side);
}

bool table_survey(const bfw_host *host, table *found, const bfw_value *tool)
{
    if (!found->style.prefix)
        found->style = cells_ruling(host, found->header, "");
    found->tool = LLAMA_BENCH_TOOL;
    EACH_ITEM (title, cells_split(host, &found->style, found->header)) {
        if (found->width == MOST_COLUMNS) {
            found->too_wide = true;
            return false;
        }
        found->headings[found->width++] =
            heading_read(host, host->text(title), host->get(tool, "titles"));
    }
    see_cells(host, found);
    find_sides(host, found);
    EACH_COLUMN (column, found) {
        if (column->tool)
            found->tool = column->tool;
        if (column->role == HEADING_LIKELY_FIGURE && !column->has_deviations &&
            tells_rows_apart(host, found, column))
            column->role = HEADING_SETTING;
        if (!heading_is_figure(column) && lacks_own_name(found, column) &&
            tells_rows_apart(host, found, column))
            column->name = host->format("%s_%td", *column->name ? column->name : "column",
                                        column - found->headings + 1);
    }
    return table_last_speed(found) != NULL;
}
