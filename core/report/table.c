#include "report/table.h"

enum { SHORTEST_DIRECTORY = 8 }; /* a shorter one costs less in each row than in a caption */

table table_new(void)
{
    return (table){0};
}

void table_add_row(table *grid)
{
    grid->row_count++;
}

/* A user's axis may have the title of one of bfw's own columns, and is still another. */
static table_column *column_for(table *grid, column where)
{
    EACH_OF (table_column, own, grid->columns, grid->column_count)
        if ((own->kind == COLUMN_NAME) == (where.kind == COLUMN_NAME) &&
            text_equal(own->title, where.title))
            return own;
    APPEND(grid->columns, grid->column_count,
           (table_column){text_copy(where.title), where.kind, where.priority, json_array(),
                          json_array()});
    return &grid->columns[grid->column_count - 1];
}

void table_set_toned(table *grid, column where, const char *text, const char *tone)
{
    table_column *own = column_for(grid, where);
    while (json_array_size(own->texts) < grid->row_count) {
        value_push(own->texts, NULL);
        value_push(own->tones, NULL);
    }
    if (text && *text) {
        json_array_set_new(own->texts, grid->row_count - 1, value_text(text));
        json_array_set_new(own->tones, grid->row_count - 1, value_text(tone));
    }
}

void table_set(table *grid, column where, const char *text)
{
    table_set_toned(grid, where, text, NULL);
}

void table_set_format(table *grid, column where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = text_vformat(format, arguments);
    va_end(arguments);
    table_set(grid, where, text);
}

void table_set_names(table *grid, const json_t *map)
{
    EACH_MEMBER (name, value, map) {
        AUTO_FREE char *shown = value_show(value);
        table_set(grid, (column){name, COLUMN_NAME}, shown);
    }
}

typedef struct survey {
    bool used, constant, numeric;
} survey;

static survey survey_column(const table *grid, const table_column *own)
{
    survey found = {false, true, true};
    for (size_t row = 0; row < grid->row_count; row++) {
        const char *text = value_text_at(own->texts, row);
        double number;
        found.used |= text != NULL;
        found.constant &= text && text_equal(text, value_text_at(own->texts, 0));
        found.numeric &= !text || text_to_number(text, &number);
    }
    return found;
}

/* Takes an absolute directory that opens every name, or follows the same words in each, out of
 * them. Returns it, or NULL. */
static char *take_directory(const table *grid, const table_column *own)
{
    const char *first = text_or(value_text_at(own->texts, 0), "");
    size_t end = strlen(first);
    for (size_t row = 1; row < grid->row_count; row++)
        while (end && strncmp(text_or(value_text_at(own->texts, row), ""), first, end) != 0)
            end--;
    while (end && first[end - 1] != '/')
        end--;
    size_t start = end;
    while (start && first[start - 1] != ' ')
        start--;
    if (first[start] != '/' || end - start < SHORTEST_DIRECTORY)
        return NULL;
    char *directory = text_slice(first + start, end - start);
    EACH_ITEM (cell, own->texts) {
        const char *text = json_string_value(cell);
        json_array_set_new(own->texts, cell_index,
                           value_format("%.*s%s", (int)start, text, text + end));
    }
    return directory;
}

static void add_cells(json_t *rows, const json_t *cells)
{
    AUTO_JSON json_t *empty = json_string("");
    EACH_ITEM (row, rows)
        json_array_append(row, value_text_at(cells, row_index) ? json_array_get(cells, row_index)
                                                               : empty);
}

static void add_column(json_t *finished, const table *grid, const table_column *own, bool hoist)
{
    survey found = survey_column(grid, own);
    const char *title = text_or(value_get_text(grid->titles, own->title), own->title);
    bool shared = own->kind == COLUMN_NAME && found.constant;
    if (hoist && shared)
        value_push(value_get(finished, "shared"),
                   value_format("%s = %s", title, value_text_at(own->texts, 0)));
    if (hoist && (!found.used || shared))
        return;
    AUTO_FREE char *directory =
        hoist && own->kind == COLUMN_NAME ? take_directory(grid, own) : NULL;
    if (directory)
        value_push(value_get(finished, "shared"), value_format("%s in %s", title, directory));
    bool right = own->kind == COLUMN_NUMBER || (own->kind == COLUMN_NAME && found.numeric);
    value_push(value_get(finished, "columns"),
               json_pack("{s:o, s:s, s:i}", "title", value_text(title), "align",
                         right ? "right" : "left", "priority", own->priority));
    add_cells(value_get(finished, "rows"), own->texts);
    add_cells(value_get(finished, "tones"), own->tones);
}

json_t *table_finish(table *grid, const char *id, const char *title, bool hoist)
{
    json_t *finished = json_pack("{s:s, s:o, s:[], s:[], s:[]}", "id", id, "title",
                                 value_text(title), "shared", "columns", "rows");
    for (size_t row = 0; row < grid->row_count; row++) {
        value_push(value_get(finished, "rows"), json_array());
        if (hoist)
            value_push(value_list_at(finished, "tones"), json_array());
    }
    for (int names = 1; names >= 0; names--)
        EACH_OF (const table_column, own, grid->columns, grid->column_count)
            if ((own->kind == COLUMN_NAME) == names)
                add_column(finished, grid, own, hoist);
    EACH_OF (table_column, own, grid->columns, grid->column_count) {
        free(own->title);
        json_decref(own->texts);
        json_decref(own->tones);
    }
    free(grid->columns);
    return finished;
}

void table_publish(table *grid, result_set *results, const char *id, const char *title)
{
    AUTO_JSON json_t *finished = table_finish(grid, id, title, true);
    if (json_array_size(value_get(finished, "rows")))
        value_push(value_get(results->json, "tables"), json_incref(finished));
}
