#include "report/table.h"

table table_new(void)
{
    return (table){json_object(), json_array()};
}

void table_add_row(table *grid)
{
    value_push(grid->rows, json_object());
}

void table_set_toned(table *grid, column where, const char *text, const char *tone)
{
    AUTO_BUFFER buffer kind_and_title = {0};
    buffer_text(&kind_and_title, where.kind == COLUMN_NAME ? "1" : "0");
    buffer_text(&kind_and_title, where.title);
    const char *key = kind_and_title.data;
    if (!value_get(grid->columns, key))
        value_set(grid->columns, key,
                  json_pack("{s:o, s:i, s:i}", "title", value_text(where.title), "kind", where.kind,
                            "priority", where.priority));
    json_t *row = json_array_get(grid->rows, json_array_size(grid->rows) - 1);
    if (text && *text)
        value_set(row, key, tone ? json_pack("[os]", value_text(text), tone) : value_text(text));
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

static json_t *text_of(const json_t *row, const char *key)
{
    json_t *cell = value_get(row, key);
    return json_is_array(cell) ? json_array_get(cell, 0) : cell;
}

typedef struct survey {
    bool used, constant, numeric;
} survey;

static survey survey_column(const table *grid, const char *key)
{
    survey found = {false, true, true};
    EACH_ITEM (row, grid->rows) {
        const json_t *text = text_of(row, key);
        double number;
        found.used |= text != NULL;
        found.constant &= json_equal(text, text_of(json_array_get(grid->rows, 0), key));
        found.numeric &= !text || text_to_number(json_string_value(text), &number);
    }
    return found;
}

static void add_column(json_t *finished, const table *grid, const char *key,
                       const json_t *described, bool hoist)
{
    survey found = survey_column(grid, key);
    const char *own_title = value_get_text(described, "title");
    const char *title = text_or(value_get_text(grid->titles, own_title), own_title);
    int64_t kind = value_get_integer(described, "kind");
    if (hoist && kind == COLUMN_NAME && found.constant)
        value_push(value_get(finished, "shared"),
                   value_format("%s = %s", title,
                                json_string_value(text_of(json_array_get(grid->rows, 0), key))));
    if (hoist && (!found.used || (kind == COLUMN_NAME && found.constant)))
        return;
    bool right = kind == COLUMN_NUMBER || (kind == COLUMN_NAME && found.numeric);
    value_push(value_get(finished, "columns"),
               json_pack("{s:s, s:s, s:O}", "title", title, "align", right ? "right" : "left",
                         "priority", value_get(described, "priority")));
    AUTO_JSON json_t *empty = json_string("");
    EACH_ITEM (row, grid->rows) {
        json_t *text = text_of(row, key), *tone = json_array_get(value_get(row, key), 1);
        json_array_append(json_array_get(value_get(finished, "rows"), row_index),
                          text ? text : empty);
        json_array_append(json_array_get(value_get(finished, "tones"), row_index),
                          tone ? tone : empty);
    }
}

json_t *table_finish(table *grid, const char *id, const char *title, bool hoist)
{
    json_t *finished = json_pack("{s:s, s:o, s:[], s:[], s:[]}", "id", id, "title",
                                 value_text(title), "shared", "columns", "rows");
    EACH_ITEM (row, grid->rows) {
        value_push(value_get(finished, "rows"), json_array());
        if (hoist)
            value_push(value_list_at(finished, "tones"), json_array());
    }
    for (int names = 1; names >= 0; names--)
        EACH_MEMBER (key, described, grid->columns)
            if ((value_get_integer(described, "kind") == COLUMN_NAME) == names)
                add_column(finished, grid, key, described, hoist);
    json_decref(grid->columns);
    json_decref(grid->rows);
    return finished;
}

void table_publish(table *grid, json_t *results, const char *id, const char *title)
{
    AUTO_JSON json_t *finished = table_finish(grid, id, title, true);
    if (json_array_size(value_get(finished, "rows")))
        value_push(value_get(results, "tables"), json_incref(finished));
}
