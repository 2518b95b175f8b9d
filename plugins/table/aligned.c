/* The default format: aligned text that fits the window. */
#include "grid.h"
#include "print.h"

#include <string.h>

enum {
    GAP = 2,
    LONGEST_RULE = 60,
    NARROWEST_TEXT = 10, /* a column of text is not wrapped to less */
    WIDEST_FIGURE = 24   /* a longer word that starts with a digit is a name or a hash */
};

/* A column on its way into the window. */
struct slot {
    const struct column *column;
    size_t index, width, least;
    size_t wanted;    /* with only its title wrapped */
    const char *rest; /* what the row in hand has still to print */
};

struct fit {
    struct slot *slots;
    size_t count;
    const char *dropped; /* titles, or NULL */
};

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static void print_toned(const struct printer *printer, const char *text, size_t length,
                        const char *tone)
{
    static const struct {
        const char *name;
        int code;
    } tones[] = {{"bold", 1}, {"dim", 2}, {"bad", 31}, {"good", 32}, {"warn", 33}};
    for (size_t i = 0; printer->color && tone && i < LENGTH(tones); i++) {
        if (strcmp(tone, tones[i].name) == 0) {
            fprintf(printer->out, "\033[%dm%.*s\033[0m", tones[i].code, (int)length, text);
            return;
        }
    }
    fwrite(text, 1, length, printer->out);
}

void aligned_print_prose(const struct printer *printer, const char *lead, const char *text,
                         const char *tone)
{
    size_t indent = text_width(lead, strlen(lead));
    fputs(lead, printer->out);
    do {
        const char *line = text;
        size_t length = text_take_line(&text, printer->width - smaller(indent, printer->width));
        print_toned(printer, line, length, tone);
        fputc('\n', printer->out);
        text_repeat(printer->out, " ", *text ? indent : 0);
    } while (*text);
}

/* The narrowest that a column can be without a figure being cut. */
static size_t least_width(const struct column *column, size_t line_count)
{
    size_t least = text_widest_word(column->cells[0].text, false);
    if (!column->right)
        least = larger(smaller(least, WIDEST_FIGURE), NARROWEST_TEXT);
    for (size_t y = 1; y < line_count; y++) {
        const struct cell *cell = &column->cells[y];
        size_t figure = column->right ? cell->width : text_widest_word(cell->text, true);
        if (column->right || figure <= WIDEST_FIGURE)
            least = larger(least, figure);
    }
    return smaller(least, column->width);
}

static size_t widest_cell(const struct column *column, size_t line_count)
{
    size_t widest = 0;
    for (size_t y = 1; y < line_count; y++)
        widest = larger(widest, column->cells[y].width);
    return widest;
}

static size_t capped_width(const struct slot *slot, size_t cap)
{
    return larger(slot->least, smaller(slot->wanted, cap));
}

static size_t total_width(const struct fit *fit, size_t cap)
{
    size_t total = 0;
    for (size_t i = 0; i < fit->count; i++)
        total += capped_width(&fit->slots[i], cap) + (i ? GAP : 0);
    return total;
}

static bool drop_a_column(const bfw_host *host, struct fit *fit, int least_priority)
{
    struct slot *slot = fit->slots;
    for (size_t i = 1; i < fit->count; i++)
        if (fit->slots[i].column->priority >= slot->column->priority)
            slot = &fit->slots[i];
    if (slot->column->priority < least_priority || fit->count == 1)
        return false;
    const char *title = slot->column->cells[0].text;
    fit->dropped = fit->dropped ? host->format("%s, %s", title, fit->dropped) : title;
    fit->count--;
    memmove(slot, slot + 1, (size_t)(fit->slots + fit->count - slot) * sizeof *slot);
    return true;
}

/* Gives the room that is left back to the titles that would be wrapped. */
static void unwrap_titles(struct fit *fit, size_t spare)
{
    for (struct slot *slot = fit->slots; slot < fit->slots + fit->count; slot++) {
        size_t title = slot->column->cells[0].width;
        if (title > slot->width && title - slot->width <= spare) {
            spare -= title - slot->width;
            slot->width = title;
        }
    }
}

/* Wraps titles, drops columns, then narrows the widest. False if even that is not enough. */
static bool squeeze(const bfw_host *host, struct fit *fit, size_t window)
{
    /* A very long text will be wrapped in any case, so it does not push out every other column. */
    while (total_width(fit, window / 2) > window && drop_a_column(host, fit, 2))
        continue;
    /* The last columns to go are worth more than names on one line. */
    while (total_width(fit, window / 4) > window && drop_a_column(host, fit, 1))
        continue;
    size_t cap = window;
    while (cap > 0 && total_width(fit, cap) > window)
        cap--;
    for (size_t i = 0; i < fit->count; i++)
        fit->slots[i].width = capped_width(&fit->slots[i], cap);
    unwrap_titles(fit, window - smaller(total_width(fit, cap), window));
    return total_width(fit, cap) <= window;
}

static const char *tone_at(const bfw_host *host, const struct grid *grid, size_t x, size_t y)
{
    return y ? host->text(host->at(host->at(grid->tones, y - 1), x)) : "bold";
}

/* Prints the next line of a row, and tells whether the row has more. */
static bool print_line(const struct printer *printer, const struct grid *grid, struct fit *fit,
                       size_t y)
{
    bool more = false;
    size_t blanks = 0; /* held back, so that no line ends in them */
    for (size_t i = 0; i < fit->count; i++) {
        struct slot *slot = &fit->slots[i];
        const char *piece = slot->rest;
        size_t length = text_take_line(&slot->rest, slot->width);
        size_t spare = slot->width - smaller(text_width(piece, length), slot->width);
        blanks += slot->column->right ? spare : 0;
        if (length > 0) {
            text_repeat(printer->out, " ", blanks);
            print_toned(printer, piece, length, tone_at(printer->host, grid, slot->index, y));
            blanks = 0;
        }
        blanks += GAP + (slot->column->right ? 0 : spare);
        more = more || *slot->rest;
    }
    fputc('\n', printer->out);
    return more;
}

static void print_rule(const struct printer *printer, const struct fit *fit)
{
    struct draft draft;
    FILE *out = draft_start(&draft);
    for (size_t i = 0; i < fit->count; i++) {
        text_repeat(out, " ", i ? GAP : 0);
        /* A file has no width, so a long reason runs on. Its rule need not. */
        bool last = i + 1 == fit->count;
        text_repeat(out, "-", smaller(fit->slots[i].width, last ? LONGEST_RULE : SIZE_MAX));
    }
    aligned_print_prose(printer, "", draft_finish(printer->host, &draft), "dim");
}

static void print_side_by_side(const struct printer *printer, const struct grid *grid,
                               struct fit *fit)
{
    for (size_t y = 0; y < grid->line_count; y++) {
        for (size_t i = 0; i < fit->count; i++)
            fit->slots[i].rest = fit->slots[i].column->cells[y].text;
        while (print_line(printer, grid, fit, y))
            continue;
        if (y == 0)
            print_rule(printer, fit);
    }
    if (fit->dropped)
        aligned_print_prose(printer, "",
                            printer->host->format("A wider window also shows: %s", fit->dropped),
                            "dim");
}

/* The last resort: each row as a block, with a line for each cell. */
static void print_stacked(const struct printer *printer, const struct grid *grid)
{
    const bfw_host *host = printer->host;
    for (size_t y = 1; y < grid->line_count; y++) {
        size_t mark = host->mark();
        text_repeat(printer->out, "\n", y > 1);
        for (size_t x = 0; x < grid->column_count; x++) {
            const struct cell *cells = grid->columns[x].cells;
            if (*cells[y].text)
                aligned_print_prose(printer, x ? "  " : "",
                                    host->format("%s: %s", cells[0].text, cells[y].text),
                                    x ? tone_at(host, grid, x, y) : "bold");
        }
        host->release(mark);
    }
}

void aligned_print(const struct printer *printer, const bfw_value *table)
{
    const bfw_host *host = printer->host;
    struct grid grid = grid_load(host, table, NULL, NULL);
    if (grid.column_count == 0)
        return;
    struct fit fit = {host->alloc(grid.column_count * sizeof(struct slot)), grid.column_count};
    size_t width = 0;
    for (size_t x = 0; x < grid.column_count; x++) {
        const struct column *column = &grid.columns[x];
        fit.slots[x] = (struct slot){column, x, column->width, least_width(column, grid.line_count),
                                     widest_cell(column, grid.line_count)};
        width += column->width + (x ? GAP : 0);
    }
    if (width <= printer->width || squeeze(host, &fit, printer->width))
        print_side_by_side(printer, &grid, &fit);
    else
        print_stacked(printer, &grid);
}
