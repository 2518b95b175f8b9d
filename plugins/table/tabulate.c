/* The layout of tabulate 0.8.9. */
#include "grid.h"
#include "print.h"

#include <string.h>

enum { TITLE_MARGIN = 2 }; /* tabulate's MIN_PADDING */

static void print_rule(FILE *out, const struct frame *frame, const struct rule *rule,
                       const struct grid *grid)
{
    if (!rule->begin)
        return;
    fputs(rule->begin, out);
    for (size_t x = 0; rule->fill && x < grid->column_count; x++) {
        const struct column *column = &grid->columns[x];
        if (frame->colons && !column->right)
            fputc(':', out);
        text_repeat(out, rule->fill, column->width + 2 * frame->padding - frame->colons);
        if (frame->colons && column->right)
            fputc(':', out);
        fputs(x + 1 < grid->column_count ? rule->joint : rule->end, out);
    }
    fputc('\n', out);
}

static void print_cell(const struct printer *printer, FILE *out, const struct column *column,
                       size_t y, bool first)
{
    const struct markup *markup = printer->format->markup;
    const struct cell *cell = &column->cells[y];
    size_t padding = printer->format->frame.padding, spare = column->width - cell->width;
    text_repeat(out, " ", padding + (column->right ? spare : 0));
    fputs(escape_text(printer->host, markup->escapes_padded ? markup->escape : NULL, cell->text,
                      first),
          out);
    text_repeat(out, " ", padding + (column->right ? 0 : spare));
}

static void print_row(const struct printer *printer, const struct row_marks *marks,
                      const struct grid *grid, size_t y)
{
    const bfw_host *host = printer->host;
    size_t mark = host->mark();
    struct draft draft;
    FILE *out = draft_start(&draft);
    fputs(marks->begin, out);
    for (size_t x = 0; x < grid->column_count; x++) {
        const struct column *column = &grid->columns[x];
        if (marks->left)
            fputs(column->right ? marks->right : marks->left, out);
        print_cell(printer, out, column, y, x == 0);
        fputs(x + 1 < grid->column_count ? marks->joint : marks->end, out);
    }
    const char *line = draft_finish(host, &draft);
    size_t length = strlen(line);
    while (length > 0 && (line[length - 1] == ' ' || line[length - 1] == '\t'))
        length--;
    fprintf(printer->out, "%.*s\n", (int)length, line);
    host->release(mark);
}

static void open_tabular(FILE *out, const struct grid *grid)
{
    fputs("\\begin{tabular}{", out);
    for (size_t x = 0; x < grid->column_count; x++)
        fputc(grid->columns[x].right ? 'r' : 'l', out);
    fputs("}\n", out);
}

void tabulate_print(const struct printer *printer, const bfw_value *table)
{
    const struct frame *frame = &printer->format->frame;
    const struct markup *markup = printer->format->markup;
    struct grid grid = grid_load(
        printer->host, table, markup->escapes_padded ? NULL : markup->escape, frame->blank_first);
    if (grid.column_count == 0)
        return;
    for (size_t x = 0; x < grid.column_count; x++) {
        struct column *column = &grid.columns[x];
        if (column->width < column->cells[0].width + TITLE_MARGIN)
            column->width = column->cells[0].width + TITLE_MARGIN;
    }

    if (frame->tabular)
        open_tabular(printer->out, &grid);
    print_rule(printer->out, frame, &frame->above, &grid);
    print_row(printer, frame->titles, &grid, 0);
    print_rule(printer->out, frame, &frame->below_titles, &grid);
    for (size_t y = 1; y < grid.line_count; y++) {
        if (y > 1)
            print_rule(printer->out, frame, &frame->between_rows, &grid);
        print_row(printer, frame->row, &grid, y);
    }
    print_rule(printer->out, frame, &frame->below, &grid);
}
